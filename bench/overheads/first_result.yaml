# The blur's two entry points on a small picture, so that compiling is all that takes time.
shader: ../jobs/blur.hlsl
resources:
  source: {format: R8G8B8A8_UNORM, size: [16, 16], fill: random}
  scratch: {like: source}
  result: {like: source}
set:
  gWeights: [0.0222, 0.0456, 0.0798, 0.1191, 0.1514, 0.1638, 0.1514, 0.1191, 0.0798, 0.0456, 0.0222]
  gSize: [16, 16]
steps:
  - {dispatch: Horizontal, groups: [1, 16, 1], bind: {gInput: source, gOutput: scratch}}
  - {dispatch: Vertical, groups: [16, 1, 1], bind: {gInput: scratch, gOutput: result}}
