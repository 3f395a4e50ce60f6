# Each atomic gives the old value, on each kind of memory.
source: |
  #include "expect.hlsli"
  RWByteAddressBuffer Raw;
  RWStructuredBuffer<uint2> Words;
  RWTexture2D<uint> Image;
  groupshared uint2 pair;
  groupshared int low;
  groupshared float real;

  #define EXERCISE(prefix, target) \
      prefix InterlockedAdd(target, 2, old);              EQUAL(old, 12); \
      prefix InterlockedAnd(target, 7, old);              EQUAL(old, 14); \
      prefix InterlockedOr(target, 3, old);               EQUAL(old, 6); \
      prefix InterlockedXor(target, 9, old);              EQUAL(old, 7); \
      prefix InterlockedMin(target, 0xFFFFFFFFu, old);    EQUAL(old, 14); \
      prefix InterlockedMax(target, 0x80000000u, old);    EQUAL(old, 14); \
      prefix InterlockedExchange(target, 1, old);         EQUAL(old, 0x80000000u); \
      prefix InterlockedCompareExchange(target, 5, 9, old); EQUAL(old, 1); \
      prefix InterlockedCompareStore(target, 1, 3); \
      prefix InterlockedAdd(target, 1)

  [numthreads(1, 1, 1)]
  void main()
  {
      uint old;
      pair = uint2(0, 12);
      EXERCISE(, pair[LIVE(1)]);
      EQUAL(pair, uint2(0, 4));
      EXERCISE(, Words[0].y);
      EXERCISE(, Image[uint2(0, 0)]);
      EXERCISE(Raw., 0);

      low = 3;
      InterlockedMin(low, -2);
      InterlockedMax(low, -5);
      EQUAL(low, -2);
      float before;
      real = 1;
      InterlockedExchange(real, 2, before);
      InterlockedCompareStoreFloatBitwise(real, 2, 3);
      InterlockedCompareExchangeFloatBitwise(real, 0, 4, before);
      EQUAL(float2(before, real), 3);
      Raw.InterlockedExchangeFloat(4, 1.5, before);
      Raw.InterlockedCompareStoreFloatBitwise(4, 1.5, 2);
      Raw.InterlockedCompareExchangeFloatBitwise(4, 2, 2.5, before);
      EQUAL(before, 2);
      GroupMemoryBarrier();
      DeviceMemoryBarrier();
      AllMemoryBarrier();
      FINISH;
  }
resources:
  Report: {count: 8}
  Raw: {data: [12, 0]}
  Words: {data: [0, 12]}
  Image: {format: R32_UINT, size: [1, 1], data: [12]}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
  Raw: {data: [4, 1075838976]}
  Words: {data: [0, 4]}
  Image: {data: [4]}
