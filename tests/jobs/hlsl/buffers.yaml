# The methods of buffers, and the layouts that they see.
source: |
  #include "expect.hlsli"
  struct Item { float3 position; float2x2 turn; bool alive; };
  struct Camera { float zoom; float weights[2]; row_major float2x2 view; };
  RWByteAddressBuffer Raw;
  RWStructuredBuffer<Item> Items;
  Buffer<float2> Typed;
  cbuffer Placed { float2 high : packoffset(c1.z); float low : packoffset(c0.y); };
  ConstantBuffer<Camera> View;
  AppendStructuredBuffer<uint> Log;
  float weight(Camera camera, uint i) { return camera.weights[i]; }

  [numthreads(1, 1, 1)]
  void main()
  {
      const uint one = LIVE(1u);
      uint count, stride, status;
      Raw.GetDimensions(count);
      EQUAL(count, 32);
      EQUAL(uint4(Raw.Load(4, status), Raw.Load3(8 * one)), uint4(2, 3, 4, 5));
      EXPECT(CheckAccessFullyMapped(status));
      EQUAL(Raw.Load4(24), uint4(7, 8, 0, 0));
      EQUAL(Raw.Load2(0), Raw.Load<int2>(0));
      Raw.Store4(8, uint4(0, 0, 0, 0));
      Raw.Store3(8, uint3(0, 0, 11));
      Raw.Store2(8, uint2(9, 10));
      Raw.Store(20, 1.0f);

      Items.GetDimensions(count, stride);
      EQUAL(uint3(count, stride, Items.Length), uint3(2, 32, 2));
      EQUAL(Items[one].turn, float2x2(14, 16, 15, 17));
      EQUAL(Items[0].turn[one], float2(5, 7));
      EQUAL(bool2(Items.Load(0).alive, Items[1].alive), bool2(false, true));
      Items[0].position[one] = -1;
      Items[0].position.zx = float2(30, 10);
      EQUAL(Items[0].position, float3(10, -1, 30));
      EQUAL(Items.IncrementCounter(), 0);

      Typed.GetDimensions(count);
      EQUAL(float4(Typed[one], Typed.Load(0).y, count), float4(3, 4, 2, 2));
      EQUAL(float3(low, high), float3(1, 6, 7));
      EQUAL(float4(View.zoom, weight(View, one), View.view[one]), float4(1, 3, 6, 7));
      Log.Append(8);
      Log.Append(9);
      FINISH;
  }
resources:
  Report: {count: 8}
  Raw: {data: [1, 2, 3, 4, 5, 6, 7, 8]}
  Items: {type: float, data: [1, 2, 3, 4, 5, 6, 7, 0, 11, 12, 13, 14, 15, 16, 17, 1]}
  Typed: {format: R32G32_FLOAT, data: [1, 2, 3, 4]}
  Placed: {type: float, data: [0, 1, 2, 3, 4, 5, 6, 7]}
  View: {type: float, data: [1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4, 5, 0, 0, 6, 7, 0, 0]}
  Log: {count: 2}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
  Raw: {data: [1, 2, 9, 10, 11, 1065353216, 7, 8]}
  Log: {data: [8, 9], counter: 2}
