# 16-bit and 64-bit types.
flags: [-T, cs_6_6, -enable-16bit-types]
source: |
  #include "expect.hlsli"
  RWByteAddressBuffer Bytes;
  struct Mixed { half a; uint16_t b; double c; };
  [numthreads(1, 1, 1)]
  void main()
  {
      EQUAL(sizeof(Mixed), 16);
      EQUAL(LIVE(1.0h) + 0.0004, 1);
      EQUAL(LIVE((uint16_t)65535) + 1, 0);
      EQUAL(LIVE((int16_t)-8) >> 1, -4);
      EQUAL(asuint16(LIVE(-2.0h)), 0xC000);
      EQUAL(asint16(LIVE(-2.0h)), -16384);
      EQUAL(asfloat16(LIVE((uint16_t)0x3800)), 0.5);
      EQUAL(unpack_u8u16(LIVE(0x80FF0201u)), uint4(1, 2, 255, 128));
      EQUAL(unpack_s8s16(LIVE(0x80FF0201u)), int4(1, 2, -1, -128));

      const uint64_t big = LIVE(0x0123456789ABCDEF);
      EQUAL(uint2(big, big >> 32), uint2(0x89ABCDEF, 0x01234567));
      EQUAL(1ull << LIVE(40), 1099511627776);
      EQUAL(LIVE(-9ll) / 2, -4);
      EQUAL(countbits(big), 32);
      EQUAL(firstbithigh(big), 56);

      const double tenth = LIVE((double)0.1);
      uint low, high;
      asuint(tenth, low, high);
      EQUAL(uint2(low, high), uint2(0x9999999A, 0x3FB99999));
      EQUAL(asdouble(LIVE(0u), 0x40080000), 3);
      EXPECT(tenth != 0.1f);
      EQUAL(fma(LIVE(1.5l), 2.0l, 0.25l), 3.25);

      Bytes.Store<half>(0, 1);
      Bytes.Store<int16_t>(2, -2);
      Bytes.Store(8, big);
      EQUAL(Bytes.Load<uint16_t2>(0), uint2(0x3C00, 0xFFFE));
      FINISH;
  }
resources:
  Report: {count: 8}
  Bytes: {count: 4}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
  Bytes: {data: [4294851584, 0, 2309737967, 19088743]}
