# A texel with no weight takes no part in a filter, and infinity with some weight gives infinity. A border has only the
# channels of its format, in their range (Direct3D 11.3, 7.18.9.1).
source: |
  Texture2D<float> Far;
  Texture2D Hdr, Unsigned;
  SamplerState Smooth, Least, Most, Bordered;
  RWStructuredBuffer<float> Seen;
  RWStructuredBuffer<float4> Colours;
  [numthreads(8, 1, 1)]
  void main(uint i : SV_DispatchThreadID)
  {
      const float2 at = float2((i + 1) / 8.0, 0.5);
      Seen[i] = Far.SampleLevel(Smooth, at, 0);
      Seen[i + 8] = Far.SampleLevel(Least, at, 0);
      Seen[i + 16] = Far.SampleLevel(Most, at, 0);
      if (i != 0) return;
      Colours[0] = Hdr.SampleLevel(Bordered, -1, 0);
      Colours[1] = Unsigned.SampleLevel(Bordered, -1, 0);
  }
resources:
  Far: {size: [4, 1], format: R32_FLOAT, data: [1, .inf, 4, 2]}
  Hdr: {size: [4, 4], format: BC6H_SF16}
  Unsigned: {size: [1, 1], format: R11G11B10_FLOAT}
  Smooth: {filter: linear}
  Least: {reduction: min}
  Most: {reduction: max}
  Bordered: {address: border, border: [-2, 0.5, 3, 0.25]}
  Seen: {count: 24}
  Colours: {count: 2}
steps: [{dispatch: main, groups: 1}]
expect:
  Seen:
    data:
      - [1, .inf, .inf, .inf, 4, 3, 2, 2]
      - [1, 1, .inf, 4, 4, 2, 2, 2]
      - [1, .inf, .inf, .inf, 4, 4, 2, 2]
  Colours: {data: [[-2, 0.5, 3, 1], [0, 0.5, 3, 1]]}
