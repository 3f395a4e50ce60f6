# The ways to name a resource or a constant.
flags: [-T, cs_6_6]
defines: {BASE: 100}
source: |
  struct Light { float3 colour; int power; };
  cbuffer Settings { float2x3 turn; Light lights[2]; float kept = 0.5; };
  StructuredBuffer<float> byRegister : register(t2, space1);
  [[vk::binding(7, 3)]] StructuredBuffer<float> byBinding;
  StructuredBuffer<float> many[2] : register(t4);
  RWStructuredBuffer<float> seen;
  [numthreads(1, 1, 1)] void main()
  {
      seen[0] = BASE + turn[1][0];
      seen[1] = lights[1].colour.y * lights[1].power + lights[0].power;
      seen[2] = byRegister[0] + byBinding[0] + many[1][0];
  }
  [numthreads(1, 1, 1)] void heap()
  {
      Texture2D<float> texture = ResourceDescriptorHeap[1];
      StructuredBuffer<float> buffer = ResourceDescriptorHeap[0];
      seen[3] = texture[uint2(0, 0)] + buffer[0] + turn[0][0];
  }
resources:
  t2,space1: {data: [1]}
  "3.7": {data: [20]}
  low: {data: [0.25]}
  high: {data: [300]}
  texel: {size: [1, 1], data: [4]}
  seen: {count: 4}
set:
  turn: [[1, 2, 3], [4, 5, 6]]
  lights: [{colour: [0, 0, 0], power: 1}, {colour: [1, 2, 3], power: -3}]
steps:
  - {dispatch: main, groups: 1, bind: {many: [low, high]}, set: {"lights[0].power": 50, turn: [9, 2, 3, 4, 5, 6]}}
  - {dispatch: heap, groups: 1, bind: {ResourceDescriptorHeap: [low, texel]}}
expect:
  seen: {data: [104, 44, 321, 5.25]}
