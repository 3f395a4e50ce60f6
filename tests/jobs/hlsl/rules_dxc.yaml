# What DXC does in its own way, and the rarer statements that it takes from C++.
flags: [-T, cs_6_0]
source: |
  #include "expect.hlsli"
  #define ORDER row_major
  #pragma pack_matrix(ORDER)
  typedef float2x2 Rows;
  #pragma pack_matrix(column_major)
  cbuffer Settings : register(b0[1]) { Rows ByRows; float2x2 ByColumns; };
  Buffer<int> Lists[];
  int second(Buffer<int> lists[2]) { return lists[1][0]; }
  float2 max(float2 a, float2 b) { return a + b; }
  int twice(int x) { int helper(int); return helper(x); }
  int helper(int x) { return 2 * x; }
  int width(min16float x) { return 16; }
  int width(min10float x) { return 10; }
  int width(min12int x) { return 12; }
  int width(min16int x) { return 16; }
  groupshared uint highest;
  groupshared int total;
  float spare { Widget = 3; };

  int choose(int n)
  {
      int result = 0;
      switch (n)
      {
      case 1: { result += 1; case 2: result += 2; break; }
      default: { { case 3: result += 30; } result += 4; }
      }
      return result;
  }

  [numthreads(1, 1, 1)]
  void main()
  {
      EQUAL(float2(ByRows[0][1], ByColumns[0][1]), float2(11, 40));
      EQUAL(int2(second(Lists), twice(LIVE(3))), int2(4, 6));
      EQUAL(max(float2(1, 5), float2(3, 2)), float2(3, 5));
      EQUAL(int4(width((min16float)0), width((min10float)0), width((min12int)0), width((min16int)0)), int4(16, 10, 12, 16));
      EQUAL(int4(choose(LIVE(1)), choose(LIVE(2)), choose(LIVE(3)), choose(LIVE(4))), int4(3, 2, 34, 34));
      int n = LIVE(3), sum = 0;
      while (int k = n--) sum += k;
      for (n = 2; int k = n; --n) sum += 10 * k;
      switch (n) case 0: ++sum;
      EQUAL(sum, 37);

      EQUAL(pow(LIVE(-3.0), 2), 9);
      EXPECT(isnan(float3(pow(LIVE(-2.0), 3), pow(LIVE(-2.0), 7), pow(LIVE(-2.0), 1))));
      NEAR(pow(LIVE(2.0), 7), 128);
      NEAR(atan2(LIVE(asfloat(0x80000000)), -3), 3.14159265);
      NEAR(atan2(LIVE(0.0), 0), 1.57079633);
      float exponent;
      EQUAL(frexp(LIVE(-6.0), exponent), 0.75);
      EQUAL(exponent, 3);
      EQUAL(float3(determinant(float2x3(2, 1, 9, 3, 5, 9)), determinant(LIVE(6.0)), transpose(5)), float3(7, 6, 5));

      highest = 0;
      total = 50;
      InterlockedMax(highest, LIVE(3e9f));
      InterlockedAdd(total, LIVE(-7.0f));
      EQUAL(uint2(highest, total), uint2(0x7FFFFFFF, 50));
      FINISH;
  }
resources:
  Report: {count: 8}
  "Lists[0]": {data: [3]}
  "Lists[1]": {data: [4]}
  Words: {type: float, data: [10, 11, 12, 13, 20, 21, 22, 23, 30, 31, 32, 33, 40, 41, 42, 43]}
steps: [{dispatch: main, groups: [1, 1, 1], bind: {b0: Words}}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
