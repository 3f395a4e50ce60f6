# Intrinsics whose results are exact, with their edges.
source: |
  #include "expect.hlsli"
  [numthreads(1, 1, 1)]
  void main()
  {
      const float4 x = LIVE(float4(-2.5, -0.25, 0.5, 1.5));
      EQUAL(abs(x), float4(2.5, 0.25, 0.5, 1.5));
      EQUAL(abs(LIVE(int3(-3, 3, -2147483647 - 1))), int3(3, 3, -2147483647 - 1));
      EQUAL(abs(LIVE(0xFFFFFFFFu)), 0xFFFFFFFFu);
      EQUAL(floor(x), float4(-3, -1, 0, 1));
      EQUAL(ceil(x), float4(-2, 0, 1, 2));
      EQUAL(trunc(x), float4(-2, 0, 0, 1));
      EQUAL(round(x), float4(-2, 0, 0, 2));
      EQUAL(frac(x), float4(0.5, 0.75, 0.5, 0.5));
      EXPECT(frac(LIVE(-1e-20)) < 1);
      EXPECT(isnan(frac(INF)));
      EQUAL(fmod(LIVE(float3(7, -7, 7)), float3(4, 4, -4)), float3(3, -3, 3));
      EQUAL(LIVE(-5.5) % 2, -1.5);
      EQUAL(sign(x), int4(-1, -1, 1, 1));
      EQUAL(sign(float2(LIVE(0.0), NAN)), 0);
      EQUAL(sign(LIVE(int3(-9, 0, 9))), int3(-1, 0, 1));
      EQUAL(saturate(float4(x.xz, INF, NAN)), float4(0, 0.5, 1, 0));
      EQUAL(min(float2(NAN, 1), float2(2, NAN)), float2(2, 1));
      EQUAL(max(float2(NAN, 1), float2(2, NAN)), float2(2, 1));
      EQUAL(min(LIVE(-1), 1), -1);
      EQUAL(min(LIVE(-1), 1u), 1);
      EQUAL(max(LIVE(0x80000000u), 1), 0x80000000u);
      EQUAL(clamp(x, -1, 1), float4(-1, -0.25, 0.5, 1));
      EQUAL(clamp(LIVE(int2(-7, 7)), -2, 3), int2(-2, 3));
      EQUAL(step(0.5, x), float4(0, 0, 1, 1));
      EQUAL(lerp(2, 6, x), float4(-8, 1, 4, 8));
      EQUAL(smoothstep(0, 1, x), float4(0, 0, 0.5, 1));
      EQUAL(mad(x, 2, 1), float4(-4, 0.5, 2, 4));
      EQUAL(mad(LIVE(0x10000u), 0x10001u, 5), 0x10005u);

      float4 whole;
      EQUAL(modf(x, whole), float4(-0.5, -0.25, 0.5, 0.5));
      EQUAL(whole, float4(-2, 0, 0, 1));
      float3 exponent;
      EQUAL(frexp(LIVE(float3(12, 0.375, 0)), exponent), float3(0.75, 0.75, 0));
      EQUAL(exponent, float3(4, -1, 0));

      const float4 odd = float4(1, INF, -INF, NAN);
      EQUAL(isnan(odd), bool4(0, 0, 0, 1));
      EQUAL(isinf(odd), bool4(0, 1, 1, 0));
      EQUAL(isfinite(odd), bool4(1, 0, 0, 0));
      EQUAL(isnormal(float4(odd.xyw, 0)), bool4(1, 0, 0, 0));
      EQUAL(bool3(all(x), all(trunc(x)), any(trunc(x))), bool3(1, 0, 1));
      EXPECT(!any(LIVE(float2x2(0, 0, 0, -0.0))));
      EQUAL(select(x > 0, x, 9), float4(9, 9, 0.5, 1.5));
      EQUAL(and(x > -1, x < 1), bool4(0, 1, 1, 0));
      EQUAL(or(x < -1, x > 1), bool4(1, 0, 0, 1));
      EQUAL(NonUniformResourceIndex(LIVE(3)), 3);
      EXPECT(!IsHelperLane());
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
