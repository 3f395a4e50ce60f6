# Intrinsics of vectors and matrices.
source: |
  #include "expect.hlsli"
  [numthreads(1, 1, 1)]
  void main()
  {
      const float3 a = LIVE(float3(2, 3, 6)), b = LIVE(float3(1, -1, 2)), up = LIVE(float3(0, 1, 0));
      EQUAL(dot(a, b), 11);
      EQUAL(dot(LIVE(int2(3, -4)), int2(5, 6)), -9);
      EQUAL(dot(a, 1), 11);
      EQUAL(cross(a, b), float3(12, 2, -5));
      NEAR(length(a), 7);
      EQUAL(length(LIVE(-3.0)), 3);
      NEAR(distance(a + b, b), 7);
      NEAR(normalize(a), a / 7);
      EXPECT(isnan(normalize(a - a)));
      EQUAL(reflect(b, up), float3(1, 1, 2));
      NEAR(refract(float3(0.6, -0.8, 0), up, 4.0 / 3), float3(0.8, -0.6, 0));
      EQUAL(refract(float3(0.8, -0.6, 0), up, 2), 0);
      EQUAL(faceforward(a, b, up), a);
      EQUAL(faceforward(a, up, up), -a);
      NEAR(lit(LIVE(0.5), 0.25, 2), float4(1, 0.5, 0.0625, 1));
      EQUAL(lit(LIVE(-0.5), 0.25, 2), float4(1, 0, 0, 1));
      EQUAL(dst(float4(a, 7), float4(b, 9)), float4(1, -3, 6, 9));

      const float2x3 m = float2x3(a, b);
      EQUAL(mul(m, float3(1, 10, 100)), float2(632, 191));
      EQUAL(mul(float2(1, 10), m), float3(12, -7, 26));
      EQUAL(mul(a, b), 11);
      EQUAL(mul(2, m), m + m);
      EQUAL(mul(a, 2), float3(4, 6, 12));
      EQUAL(transpose(m), float3x2(2, 1, 3, -1, 6, 2));
      EQUAL(mul(m, transpose(m)), float2x2(49, 11, 11, 6));
      EQUAL(m * m, float2x3(4, 9, 36, 1, 1, 4));
      EQUAL(determinant((float2x2)m), -5);
      EQUAL(determinant(float3x3(m, up)), 2);
      EQUAL(determinant(LIVE(float4x4(1, 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0))), 30);
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
