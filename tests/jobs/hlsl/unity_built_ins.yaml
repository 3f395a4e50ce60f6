# Unity's keywords in conditions, and the functions of UnityCG.cginc.
language: compute
source: |
  #include "expect.hlsli"
  #pragma kernel main
  #pragma multi_compile COARSE FINE
  #pragma multi_compile_local _ SHADOWS
  #pragma dynamic_branch FOG
  #include "UnityCG.cginc"

  [numthreads(1, 1, 1)]
  void main()
  {
      EQUAL(int4(COARSE, FINE, SHADOWS, FOG), int4(1, 0, 0, 0));
  #if defined(FINE) || !defined(FINE_KEYWORD_DECLARED)
      EXPECT(false);
  #endif
      NEAR(DecodeFloatRG(float2(0.5, 0.51)), 0.502);
      NEAR(DecodeFloatRG(EncodeFloatRG(LIVE(0.3))), 0.3);
      NEAR(DecodeFloatRGBA(EncodeFloatRGBA(LIVE(0.3))), 0.3);
      float depth;
      float3 normal;
      DecodeDepthNormal(EncodeDepthNormal(LIVE(0.25), float3(0.6, 0, 0.8)), depth, normal);
      NEAR(float4(normal, depth), float4(0.6, 0, 0.8, 0.25));
      // sRGB's curve takes 0.5 to 0.21404.
      WITHIN(float2(GammaToLinearSpaceExact(0.5), GammaToLinearSpace(0.5).x), 0.21404, float2(1e-5, 2e-3));
      WITHIN(float2(LinearToGammaSpaceExact(0.21404), LinearToGammaSpace(0.21404).x), 0.5, 1e-4);
      NEAR(LinearRgbToLuminance(1), 1);
      NEAR(UnpackNormal(float4(1, 0.5, 0, 0.8)), float3(0.6, 0, 0.8));
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
