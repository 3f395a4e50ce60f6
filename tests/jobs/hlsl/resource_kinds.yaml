# Coordinates and sizes of each kind of texture, counters, and 64-bit atomics.
flags: [-T, cs_6_8]
source: |
  #include "expect.hlsli"
  Texture1D<float> Line;
  Texture1DArray<float> Lines;
  Texture3D<int> Volume;
  Texture2DMS<float> Samples;
  Texture2DMSArray<float, 2> Eyes;
  Texture2DMSArray<float> Eye;
  RWTexture2DMS<float> Painted;
  TextureCubeArray<float> Sky;
  SamplerState Nearest { Filter = MIN_MAG_MIP_POINT; };
  ConsumeStructuredBuffer<uint> Stack;
  RWStructuredBuffer<uint> Counted;
  RWByteAddressBuffer Wide;

  [numthreads(1, 1, 1)]
  void main()
  {
      uint4 size;
      Line.GetDimensions(1, size.x, size.y);
      Lines.GetDimensions(size.z, size.w);
      EQUAL(size, uint4(2, 2, 2, 3));
      EQUAL(float3(Line[2], Lines[uint2(1, 2)], Lines.SampleLevel(Nearest, float2(0.25, 1), 0)), float3(3, 6, 3));
      EQUAL(int4(Volume.Length, Volume.Load(int4(0, 1, 2, 0))), int4(1, 2, 3, -6));
      Samples.GetDimensions(size.x, size.y, size.z);
      EQUAL(float3(size.z, Samples.Load(0, 1), Samples.sample[0][uint2(0, 0)]), float3(2, 8, 7));
      Eyes.GetDimensions(size.x, size.y, size.z, size.w);
      EQUAL(size, uint4(1, 1, 3, 2));
      EQUAL(float3(Eyes.Load(int3(0, 0, 2), 1), Eyes[uint3(0, 0, 1)], Eyes.Load(0, LIVE(2))), float3(6, 3, 0));
      Eye.GetDimensions(size.x, size.y, size.z, size.w);
      EQUAL(float4(size.zw, Eye.Load(0, 3), Eye.Load(int3(0, 0, 1), 0)), float4(1, 4, 4, 0));
      EQUAL(16 * float4(Eye.GetSamplePosition(LIVE(1)), Samples.GetSamplePosition(1)), float4(6, -2, -4, -4));
      EQUAL(Eye.GetSamplePosition(4), 0);
      Painted.sample[1][uint2(0, 0)] = 5;
      Sky.GetDimensions(size.x, size.y, size.z);
      EQUAL(float2(size.z, Sky.SampleLevel(Nearest, float4(0, -1, 0, 1), 0)), float2(2, 10));
      EQUAL(uint2(Stack.Consume(), Counted.DecrementCounter()), uint2(20, 4));

      uint64_t old;
      Wide.InterlockedAdd64(0, 0xFFFFFFFF);
      Wide.InterlockedAnd64(0, 0x10000000F);
      Wide.InterlockedOr64(0, 0x30);
      Wide.InterlockedXor64(0, 1);
      Wide.InterlockedMax64(0, -1ll);
      Wide.InterlockedMin64(0, -1ull);
      Wide.InterlockedExchange64(0, 7, old);
      EQUAL(old, 0x10000003E);
      Wide.InterlockedCompareStore64(0, 7, 8);
      Wide.InterlockedCompareExchange64(0, 8, 9, old);
      EQUAL(old, 8);
      uint word;
      Wide.InterlockedMin(4, LIVE((int)-5), word);
      Wide.InterlockedExchange(4, 0, word);
      EQUAL((int)word, -5);
      Barrier(UAV_MEMORY | GROUP_SHARED_MEMORY, GROUP_SYNC | DEVICE_SCOPE);
      DeviceMemoryBarrierWithGroupSync();
      AllMemoryBarrierWithGroupSync();
      FINISH;
  }
resources:
  Report: {count: 8}
  Line: {format: R32_FLOAT, size: [4], mips: 2, data: [1, 2, 3, 4]}
  Lines: {format: R32_FLOAT, size: [2, 3], data: [1, 2, 3, 4, 5, 6]}
  Volume: {format: R32_SINT, size: [1, 2, 3], data: [1, 2, 3, 4, 5, -6]}
  Samples: {format: R32_FLOAT, size: [1, 1, 2], data: [7, 8]}
  Eyes: {format: R32_FLOAT, size: [1, 1, 6], data: [1, 2, 3, 4, 5, 6]}
  Eye: {format: R32_FLOAT, size: [1, 1, 4], data: [1, 2, 3, 4]}
  Painted: {format: R32_FLOAT, size: [1, 1, 2]}
  Sky: {format: R32_FLOAT, size: [1, 1, 12], data: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}
  Stack: {data: [10, 20], counter: 2}
  Counted: {count: 5, counter: 5}
  Wide: {data: [0, 1]}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
  Stack: {counter: 1}
  Counted: {counter: 4}
  Wide: {data: [9, 0]}
  Painted: {data: [0, 5]}
