# On a depth map, which has one channel, GatherCmpGreen, Blue and Alpha compare that channel. Other formats compare the
# channel that is named. A UNORM format rounds the reference to its nearest code.
# not as SPIR-V: it compares channels other than red
source: |
  Texture2D Depths, Colours;
  SamplerComparisonState Same;
  RWStructuredBuffer<float4> Hits;
  [numthreads(1, 1, 1)]
  void main()
  {
      Hits[0] = Depths.GatherCmpGreen(Same, 0.5, 0.125);
      Hits[1] = Depths.GatherCmpBlue(Same, 0.5, 0.25);
      Hits[2] = Depths.GatherCmpAlpha(Same, 0.5, 0.75);
      Hits[3] = Colours.GatherCmpGreen(Same, 0.5, 0.4);
      Hits[4] = Colours.GatherCmpAlpha(Same, 0.5, 0.3);
  }
resources:
  Depths: {size: [2, 2], format: R32_FLOAT, data: [0.125, 0.25, 0.5, 0.75]}
  Colours: {size: [2, 1], format: R10G10B10A2_UNORM, data: [0.4, 0, 0, 0.3333, 0, 0.4, 0, 1]}
  Same: {compare: equal}
  Hits: {count: 5}
steps: [{dispatch: main, groups: 1}]
expect:
  Hits: {data: [[0, 0, 0, 1], [0, 0, 1, 0], [0, 1, 0, 0], [0, 1, 1, 0], [1, 0, 0, 1]]}
