# The type in which each pair of scalars meets is the wider one, and unsigned if either is, as in DXC.
flags: [-T, cs_6_6, -enable-16bit-types]
source: |
  #include "expect.hlsli"
  template <typename A, typename B> struct Same { static const bool value = false; };
  template <typename A> struct Same<A, A> { static const bool value = true; };
  template <typename Wanted, typename T> bool is(T value) { return Same<Wanted, T>::value; }
  #define PAIR(A, B, C) EXPECT(is<C>((A)1 + (B)1) && is<C>((B)1 * (A)1) && is<C>(max((A)1, (B)1)) && is<C>(kRunning ? (A)1 : (B)1))
  #define ROW(A, I16, U16, I32, U32, I64, U64) \
      PAIR(A, int16_t, I16); PAIR(A, uint16_t, U16); PAIR(A, int, I32); PAIR(A, uint, U32); \
      PAIR(A, int64_t, I64); PAIR(A, uint64_t, U64); PAIR(A, half, half); PAIR(A, float, float); PAIR(A, double, double)
  RWByteAddressBuffer Raw;
  [numthreads(1, 1, 1)]
  void main()
  {
      ROW(bool, int16_t, uint16_t, int, uint, int64_t, uint64_t);
      ROW(int16_t, int16_t, uint16_t, int, uint, int64_t, uint64_t);
      ROW(uint16_t, uint16_t, uint16_t, uint, uint, uint64_t, uint64_t);
      ROW(int, int, uint, int, uint, int64_t, uint64_t);
      ROW(uint, uint, uint, uint, uint, uint64_t, uint64_t);
      ROW(int64_t, int64_t, uint64_t, int64_t, uint64_t, int64_t, uint64_t);
      ROW(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
      PAIR(half, float, float);
      PAIR(half, double, double);
      PAIR(float, double, double);
      const int64_t minusTwo = LIVE(-2);
      EXPECT(minusTwo > 1u && minusTwo / 2u == 0x7FFFFFFFFFFFFFFF && LIVE(-1) > (uint16_t)1);

      // A choice between literals has no type until it is used.
      const double tenth = kRunning ? 0.1 : kRunning ? 0.2 : 0.3;
      EQUAL(tenth, 0.1L);
      EQUAL(double2(kRunning ? 0.1 : 1, 1.0L * (kRunning ? 0.3 : 1)), double2(0.1L, 0.3L));
      EXPECT(is<half>((half)1 * (kRunning ? 0.5 : 2)) && is<uint16_t>((uint16_t)1 + (kRunning ? 1 : 0)));
      EQUAL(minusTwo * (kRunning ? 0x80000000 : 1) >> 32, -1);
      EQUAL((kRunning ? 7 : 1) / 2 + (kRunning ? 0.5 : 1), 3.5);

      // A literal that is shifted is an int, or a uint if the count is one.
      const int four = LIVE(4);
      EQUAL(uint2(0x80000000 >> four, -16 >> (uint)four), uint2(0xF8000000, 0x0FFFFFFF));
      EQUAL(uint3(asuint16(1), asuint16(1.0), asuint16(asfloat16(0x3C01))), uint3(1, 0x3C00, 0x3C01));

      // A raw atomic's literal is unsigned unless it is negative.
      Raw.Store2(0, uint2(0xFFFFFFFF, 5));
      Raw.InterlockedMin(0, 5);
      Raw.InterlockedMin(4, -1);
      EQUAL(Raw.Load2(0), uint2(5, 0xFFFFFFFF));
      FINISH;
  }
resources:
  Report: {count: 8}
  Raw: {count: 2}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
