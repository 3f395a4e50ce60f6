# Pictures of kinds that other programs write, with the values that their formats' specifications give.
resources:
  os2: {file: files/bmp_os2_palette.bmp}  # A 12-byte header, and palette entries of three bytes
  masks: {file: files/bmp_v3_alpha.bmp}  # A 56-byte header, with a mask for alpha
  mirrored: {file: files/tga_right_to_left.tga}  # Columns go from right to left
  grey: {file: files/grey.dds}  # Luminance fills all three colours
  tenBits: {file: files/dds_ten_bits_kept.dds}  # 10:10:10:2 keeps its ten bits
  layers: {file: files/layers.exr}  # Of Blender's layers, Combined is the picture
  window: {file: files/window.exr}  # The data window is the right half of the picture
  vector: {file: files/xyz.exr}  # Channels X, Y and Z
  turned: {file: files/rotated.png}  # Exif says that it is upside down
  d3dx: {file: files/d3dx1010102.dds}  # D3DX's masks have red and blue exchanged; the texel is 0xc00807ff
  occlusion: {file: "files/layers.exr:ViewLayer.AO"}
  reversed: {file: "files/xyz.exr:Z,X"}
steps: []
expect:
  os2:
    tolerance: 0.0001
    data: [0.96863, 0.87059, 0.37647, 1.0, 0.3098, 0.24706, 0.44314, 1.0, 0.12157, 0.19216, 0.88627, 1.0, 0.82745,
      0.47451, 0.86667, 1.0, 0.33725, 0.05882, 0.78039, 1.0, 0.6902, 0.61176, 0.82745, 1.0]
  masks:
    tolerance: 0.0001
    data: [0.1451, 0.92157, 0.54902, 0.28235, 1.0, 0.53725, 0.79608, 0.52157, 0.3098, 0.75294, 0.56471, 0.50588, 0.8,
      0.27843, 0.92941, 0.98824, 0.52549, 0.09804, 0.69804, 0.07843, 0.99608, 0.39608, 0.57255, 0.83137]
  mirrored:
    tolerance: 0.0001
    data: [0.1451, 0.92157, 0.54902, 0.28235, 1.0, 0.53725, 0.79608, 0.52157, 0.3098, 0.75294, 0.56471, 0.50588, 0.8,
      0.27843, 0.92941, 0.98824, 0.52549, 0.09804, 0.69804, 0.07843, 0.99608, 0.39608, 0.57255, 0.83137]
  grey:
    tolerance: 0.0
    data: [1,1,1,1]
  tenBits:
    tolerance: 0.0001
    data: [0.54936, 0.2346, 0.54936, 1.0, 0.56696, 0.58847, 0.56696, 1.0, 0.21017, 0.28055, 0.21017, 1.0, 0.9609,
      0.71065, 0.9609, 1.0, 0.97849, 0.39296, 0.97849, 1.0, 0.73607, 0.14076, 0.73607, 1.0]
  layers:
    tolerance: 0.0
    data: [0.75, 0.75, 0.75, 0.75]
  window:
    tolerance: 0.0
    data: [0,0,0,0, 1,1,1,1]
  vector:
    tolerance: 0.0
    data: [0.25, 0.5, 0.75, 1]
  turned:
    tolerance: 0.0
    data: [0,0,1,1, 1,0,0,1]
  d3dx: {type: uint, data: [0xc00807ff]}
  occlusion: {data: [0.25, 0.25, 0.25, 1]}
  reversed: {data: [0.75, 0.25, 0, 1]}
