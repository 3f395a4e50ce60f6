# Each thread walks along its own row, so neighbouring threads are a row apart.
source: |
  Texture2D<float> gValues;
  RWTexture2D<float> gRunning;

  [numthreads(1, 64, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      float sum = 0;
      for (uint x = 0; x < 1500; x++)
      {
          sum = sum * 0.5 + gValues[uint2(x, id.y)];
          gRunning[uint2(x, id.y)] = sum;
      }
  }
resources:
  gValues: {format: R32_FLOAT, size: [1500, 1024], fill: random}
  gRunning: {format: R32_FLOAT, size: [1500, 1024]}
steps: [{dispatch: main, groups: [1, 16, 1]}]
