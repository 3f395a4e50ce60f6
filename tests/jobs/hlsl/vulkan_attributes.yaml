# With -spirv a shader runs with DXC's Vulkan layout, and is bound by the numbers that `wavelane reflect` shows. The
# buffers hold 0, 1, 2 and so on, so each value read is its own offset in words.
flags: [-spirv, -T, cs_6_0, -fvk-t-shift, 10, all, -E, Probe, -Wno-for-redefinition]
source: |
  struct Item { float3 a; float3 b; float c; [[vk::offset(40)]] float d; };
  StructuredBuffer<Item> items : register(t0);
  ByteAddressBuffer bytes : register(t1);
  cbuffer Settings : register(b0) { float weights[2]; float after; }
  tbuffer More : register(t2) { float tight[2]; float last; }
  [[vk::constant_id(4)]] const int kScale = 3;
  [[vk::binding(1)]] RWStructuredBuffer<float> result;

  [numthreads(1, 1, 1)] void Other() {}
  [numthreads(1, 1, 1)]
  void Probe() {
    const float values[] = {items[0].b.x, items[0].c, items[0].d, items[1].a.x, bytes.Load<Item>(0).b.x,
                            weights[1],   after,      tight[1],   last,         kScale * __spirv__};
    for (uint i = 0; i < 10; ++i) result[i] = values[i];
  }
resources:
  ramp: {type: float, data: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23]}
  result: {count: 10}
steps:
  - {dispatch: , groups: 1, bind: {"0.10": ramp, "0.11": ramp, Settings: ramp, t2: ramp}}
expect:
  result: {data: [4, 7, 10, 12, 4, 4, 8, 1, 2, 3]}
