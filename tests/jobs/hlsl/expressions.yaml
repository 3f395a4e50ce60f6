# Conversions, literals, swizzles and initialisers.
source: |
  #include "expect.hlsli"
  struct Inner { int a; float2 b; };
  struct Outer { Inner inner[2]; bool flag; };
  typedef float3 Triple[2];
  static const float3 kLight = normalize(float3(0, 3, 4));
  static const int2 kSize = int2(2, 3) * 2;
  static const uint kPrimes[] = {2, 3, 5, 7};
  static float counters[kSize.y];
  int square(int x) { return x * x; }

  [numthreads(1, 1, 1)]
  void main()
  {
      const uint one = LIVE(1u);
      EQUAL(int3(017, 0x1F, 'A'), int3(15, 31, 65));
      EQUAL(float4(1e2, .5, 2.f, 1.5h), float4(100, 0.5, 2, 1.5));
      EQUAL(0.5.xx + 1.xx + (2).rr, 3.5);
      EQUAL(1.#INF, INF);
      EQUAL(7 / 2 * 2.0, 6);
      EQUAL(-7 / LIVE(2), -3);
      EXPECT(-1 > one);
      EQUAL(1 << LIVE(31) >> 31, -1);
      EQUAL(LIVE(true) + true, 2);
      EQUAL(~LIVE(false), -1);
      EQUAL(int2(LIVE(float2(-1.9, 1.9))), int2(-1, 1));
      unsigned int sum = one;
      sum += 2.75;
      sum *= 1.5;
      EQUAL(sum, 4);
      EQUAL(sum++, 4);
      EQUAL((--sum, sum <<= 2), 16);

      float4 v = float4(1, float2(2, 3), 4);
      v.wx = v.xw;
      v.zy.x = 9;
      v[one] += 5;
      EQUAL(v, float4(4, 7, 9, 1));
      EQUAL(v.abgr[one], 9);
      EQUAL((float2)v, float2(4, 7));
      EQUAL(v > 5 ? v : -v, float4(-4, 7, 9, -1));
      EQUAL(v > 1 && v < 9, bool4(1, 1, 0, 0));

      float3x2 m = {1, 2, 3, 4, 5, 6};
      m._m00_m21 = m._32_11;
      m[one] = m[one].yx;
      m[2][one - 1] = 0;
      m[one][one] *= 10;
      EQUAL(m, float3x2(6, 2, 4, 30, 0, 1));
      EQUAL((float4)(float2x2)m, float4(6, 2, 4, 30));
      matrix identity = 1;
      EQUAL(identity._44 + (vector<int, 2>(1, 2)).y, 3);

      Outer o = {1, v.xy, {2, 3, 4}, 5};
      EQUAL(o.inner[one].b, float2(3, 4));
      EQUAL(o.flag, true);
      o = (Outer)2.5;
      EQUAL(float2(o.inner[one].a, o.inner[0].b.y), float2(2, 2.5));
      Triple pair = (Triple)m;
      EQUAL(pair[one], float3(30, 0, 1));
      float flat[square(2)] = (float[4])v;
      EQUAL(flat[one + 1], 9);
      EQUAL(kPrimes[one + 2] + kPrimes.Length, 11);
      EQUAL(counters[one], 0);
      NEAR(kLight, float3(0, 0.6, 0.8));
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
