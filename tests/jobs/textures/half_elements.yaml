# A texel that is read as a half is narrowed toward zero (Direct3D 11.3, 3.2.2), so a finite one stays finite.
source: |
  Texture2D<half4> Wide;
  RWStructuredBuffer<float4> Seen;
  [numthreads(1, 1, 1)]
  void main(uint2 p : SV_DispatchThreadID) { Seen[0] = Wide[p]; }
flags: [-T, cs_6_2, -enable-16bit-types]
resources:
  Wide: {size: [1, 1], format: R32G32B32A32_FLOAT, data: [-65536, 1e9, .inf, 1.0009]}
  Seen: {count: 1}
steps: [{dispatch: main, groups: 1}]
expect:
  Seen: {data: [-65504, 65504, .inf, 1]}
