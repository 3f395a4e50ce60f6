# Approximate intrinsics, within Direct3D's tolerances.
source: |
  #include "expect.hlsli"
  #define TRIG(actual, expected) WITHIN(actual, expected, 0.0008)
  [numthreads(1, 1, 1)]
  void main()
  {
      const float pi = 3.14159265;
      NEAR(sqrt(LIVE(float3(0, 2, 1e10))), float3(0, 1.41421356, 1e5));
      EXPECT(isnan(sqrt(LIVE(-1.0))));
      NEAR(rsqrt(LIVE(float2(4, 0.01))), float2(0.5, 10));
      EQUAL(rsqrt(float2(LIVE(0.0), INF)), float2(INF, 0));
      NEAR(rcp(LIVE(float2(8, -0.1))), float2(0.125, -10));
      EQUAL(rcp(float2(LIVE(0.0), INF)), float2(INF, 0));
      NEAR(exp(LIVE(float3(0, 1, -2))), float3(1, 2.71828183, 0.135335283));
      NEAR(exp2(LIVE(float3(0.5, 10, -3))), float3(1.41421356, 1024, 0.125));
      EQUAL(exp2(float3(-INF, INF, LIVE(200.0))), float3(0, INF, INF));
      NEAR(log(LIVE(float2(1, 10))), float2(0, 2.30258509));
      NEAR(log2(LIVE(float2(0.25, 3))), float2(-2, 1.5849625));
      NEAR(log10(LIVE(float2(1000, 2))), float2(3, 0.301029996));
      EQUAL(log2(float2(LIVE(0.0), INF)), float2(-INF, INF));
      EXPECT(isnan(log(LIVE(-1.0))));
      NEAR(pow(LIVE(float3(2, 9, 0)), LIVE(float3(5, 0.5, 2))), float3(32, 3, 0));
      EXPECT(isnan(pow(LIVE(-2.0), LIVE(0.5))));
      NEAR(pow(LIVE(-3.0), 2), 9);
      NEAR(ldexp(LIVE(3.0), LIVE(float2(4, -1))), float2(48, 1.5));
      NEAR(degrees(LIVE(pi)), 180);
      NEAR(radians(LIVE(90.0)), pi / 2);

      const float3 angles = LIVE(float3(0, pi / 6, -100));
      TRIG(sin(angles), float3(0, 0.5, 0.506365641));
      TRIG(cos(angles), float3(1, 0.866025404, 0.862318872));
      TRIG(tan(angles), float3(0, 0.577350269, 0.587213915));
      EXPECT(isnan(sin(INF)));
      float s, c;
      sincos(angles.y, s, c);
      TRIG(float2(s, c), float2(0.5, 0.866025404));
      TRIG(asin(LIVE(float3(-1, 0, 0.5))), float3(-pi / 2, 0, pi / 6));
      TRIG(acos(LIVE(float3(-1, 1, 0.5))), float3(pi, 0, pi / 3));
      EXPECT(isnan(float2(asin(LIVE(1.5)), acos(LIVE(-1.5)))));
      TRIG(atan(float3(LIVE(1.0), -INF, 0)), float3(pi / 4, -pi / 2, 0));
      TRIG(atan2(LIVE(float4(1, 1, -1, 2)), LIVE(float4(1, -1, -1, 0))), float4(1, 3, -3, 2) * pi / 4);
      TRIG(sinh(LIVE(float2(0, -1))), float2(0, -1.17520119));
      TRIG(cosh(LIVE(float2(0, -1))), float2(1, 1.54308063));
      TRIG(tanh(LIVE(float4(0, 0.5, 100, -100))), float4(0, 0.462117157, 1, -1));
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
