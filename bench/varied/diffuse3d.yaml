# A seven-point stencil in a volume, with 4x4x4 groups.
source: |
  Texture3D<float> gHeat;
  RWTexture3D<float> gLater;

  [numthreads(4, 4, 4)]
  void main(int3 p : SV_DispatchThreadID)
  {
      float sum = 0;
      int3 last = 127;
      sum += gHeat[max(p - int3(1, 0, 0), 0)] + gHeat[min(p + int3(1, 0, 0), last)];
      sum += gHeat[max(p - int3(0, 1, 0), 0)] + gHeat[min(p + int3(0, 1, 0), last)];
      sum += gHeat[max(p - int3(0, 0, 1), 0)] + gHeat[min(p + int3(0, 0, 1), last)];
      gLater[p] = lerp(gHeat[p], sum / 6, 0.4);
  }
resources:
  gHeat: {format: R32_FLOAT, size: [128, 128, 128], fill: random}
  gLater: {format: R32_FLOAT, size: [128, 128, 128]}
steps: [{dispatch: main, groups: [32, 32, 32]}]
