# A clamped 3x3 stencil on one-byte texels.
source: |
  Texture2D<float> gGrey;
  RWTexture2D<float> gEdges;

  [numthreads(16, 8, 1)]
  void main(uint2 id : SV_DispatchThreadID)
  {
      uint width, height;
      gGrey.GetDimensions(width, height);
      float near[3][3];
      for (int y = -1; y <= 1; y++)
          for (int x = -1; x <= 1; x++)
              near[y + 1][x + 1] = gGrey.Load(int3(clamp(int2(id) + int2(x, y), 0, int2(width, height) - 1), 0));
      float across = near[0][2] + 2 * near[1][2] + near[2][2] - near[0][0] - 2 * near[1][0] - near[2][0];
      float down = near[2][0] + 2 * near[2][1] + near[2][2] - near[0][0] - 2 * near[0][1] - near[0][2];
      gEdges[id] = length(float2(across, down)) * 0.25;
  }
resources:
  gGrey: {format: R8_UNORM, size: [1920, 1080], fill: random}
  gEdges: {format: R8_UNORM, size: [1920, 1080]}
steps: [{dispatch: main, threads: gEdges}]
