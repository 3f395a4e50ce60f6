# With FXC's rules every operand runs, a loop's variable lives on, and hex is unsigned.
flags: [-T, cs_5_0]
source: |
  #include "expect.hlsli"
  struct A { float x; };
  struct B { float y; };
  float Scale = 1.5;
  cbuffer Defaults { float2 Offsets[2] = {1, 2, 3, 4}; static const int kCount = 2; float2x2 Turn = {1, 2, 3, 4}; }
  cbuffer Empty {};
  #define WHICH Count
  #define CONSTANT(name) k##name
  [numthreads(1, 1, 1)]
  void main()
  {
      int n = 0, i = 7;
      bool skipped = LIVE(false) && ++n > 0;
      skipped = true || ++n > 0;
      int chosen = LIVE(true) ? ++n : ++n;
      EQUAL(int2(n, chosen), int2(4, 3));
      for (int i = 0; i < 3; ++i) {}
      EQUAL(i, 3);
      EXPECT(LIVE(-1) > 0x10);
      A a = {5};
      B b = a;
      EQUAL(b.y, 5);
      float2 pairs[2] = {1, 2, 3, 4};
      float flat[4] = pairs;
      EQUAL(flat[2], 3);
      Matrix legacy = (FLOAT)2;
      EQUAL(legacy._44 + sizeof(DWORD), 6);
      EXPECT(LIVE(-1) < 1L);
      EQUAL(float3(Scale, Offsets[kCount - 1]), float3(1.5, 3, 4));
      EQUAL(Turn[0], float2(1, 2));
      EQUAL(CONSTANT(WHICH), 2);
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
