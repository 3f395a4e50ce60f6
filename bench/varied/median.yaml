# Insertion sort in a private array.
source: |
  Texture2D<float> gNoisy;
  RWTexture2D<float> gClean;

  [numthreads(8, 8, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      float sorted[9];
      for (int n = 0; n < 9; n++)
      {
          float value = gNoisy[id.xy + uint2(n % 3, n / 3)];
          int at = n;
          while (at > 0)
          {
              if (sorted[at - 1] <= value) break;
              sorted[at] = sorted[at - 1];
              at--;
          }
          sorted[at] = value;
      }
      gClean[id.xy] = sorted[4];
  }
resources:
  gNoisy: {format: R32_FLOAT, size: [802, 602], fill: random}
  gClean: {format: R32_FLOAT, size: [800, 600]}
steps: [{dispatch: main, threads: gClean}]
