# Intrinsics on bits, and packed bytes and halves.
source: |
  #include "expect.hlsli"
  [numthreads(1, 1, 1)]
  void main()
  {
      const uint4 words = LIVE(uint4(0, 1, 0x00F0, 0x80000000));
      EQUAL(countbits(words), uint4(0, 1, 4, 1));
      EQUAL(reversebits(words), uint4(0, 0x80000000, 0x0F000000, 1));
      EQUAL(firstbitlow(words), uint4(0xFFFFFFFF, 0, 4, 31));
      EQUAL(firstbithigh(words), uint4(0xFFFFFFFF, 0, 7, 31));
      EQUAL((int4)firstbithigh(LIVE(int4(-1, -2, -256, 6))), int4(-1, 0, 7, 2));
      EQUAL(asuint(LIVE(1.0)), 0x3F800000);
      EQUAL(asint(LIVE(-2.0)), -1073741824);
      EQUAL(asfloat(LIVE(0x40490000)), 3.140625);
      EQUAL(asint(words.w), -2147483647 - 1);
      EQUAL(f32tof16(LIVE(float4(1, -2, 1e6, 1.0009))), uint4(0x3C00, 0xC000, 0x7BFF, 0x3C00));
      EQUAL(f32tof16(float2(INF, LIVE(5.96046448e-8))), uint2(0x7C00, 1));
      EQUAL(f16tof32(LIVE(uint4(0x3555, 0xABCD3C00, 1, 0xFC00))), float4(0.333251953125, 1, 5.9604644775390625e-8, -INF));
      EQUAL(D3DCOLORtoUBYTE4(LIVE(float4(1, 0.5, 0, 0.25))), int4(0, 127, 255, 63));
      EQUAL(msad4(LIVE(0x04030001u), uint2(0x01010101, 0x09090909), uint4(10, 20, 30, 40)), uint4(15, 27, 41, 51));
      EQUAL(AddUint64(LIVE(uint2(0xFFFFFFFF, 1)), uint2(2, 5)), uint2(1, 7));
      EQUAL(dot4add_u8packed(LIVE(0xFF020304u), 0x02020202u, 1), 529);
      EQUAL(dot4add_i8packed(LIVE(0xFF020304u), 0x02020202u, 1), 17);
      EQUAL(dot2add(LIVE(half2(1, 2)), half2(3, 4), 0.5), 11.5);
      EQUAL(unpack_u8u32(LIVE(0x80FF0201u)), uint4(1, 2, 255, 128));
      EQUAL(unpack_s8s32(LIVE(0x80FF0201u)), int4(1, 2, -1, -128));
      const int4 wide = LIVE(int4(1, -2, 300, -300));
      EQUAL(pack_u8((uint4)wide), 0xD42CFE01);
      EQUAL(pack_s8(wide), 0xD42CFE01);
      EQUAL(pack_clamp_u8(wide), 0x00FF0001);
      EQUAL(pack_clamp_s8(wide), 0x807FFE01);
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
