# What FXC does in its own way.
flags: [-T, cs_5_0]
source: |
  #include "expect.hlsli"
  #define WIDTH 3
  #define vec3 int3
  #define VECTOR vec##WIDTH
  struct Maps { Texture2D albedo; };
  struct Material { float gloss; Maps maps; float metal; };
  single cbuffer Settings : register(b0[1]) { Material Surface; };
  Buffer<float> Table : register(vs, t4);
  Buffer<float> Other;
  RWTexture2D<float> Spare = NULL;
  SamplerState Odd { Sharpness = 3; };
  float3 min(float3 a, float3 b) { return a * b; }
  void measure(out float size) { size = 6.75; }
  void halve(inout float2 sizes) { sizes /= 2; }

  [numthreads(1, 1, 1)]
  void main()
  {
      VECTOR whole = int3(1, 5, 9);
      measure((float)whole.x);
      halve((float2)whole.yz);
      EQUAL(whole, int3(6, 2, 4));
      EQUAL(min(3.0, 5.0).x, 15);
      EQUAL(float3(4026531840, 4026531840u, -2147483648), float3(-268435456.0, 4026531840.0, -2147483648.0));
      EQUAL(float2(Surface.metal, Table[0]), float2(20, 5));
      Table = Other;
      EQUAL(Table[0], 6);

      // A power is multiplied out if that takes at most three products, or for a vector two for each component and one.
      EQUAL(float3(pow(LIVE(-2.0), 3), pow(LIVE(-2.0), 8), pow(LIVE(-2.0), -1)), float3(-8, 256, -0.5));
      EXPECT(isnan(pow(LIVE(-2.0), 7)));
      EQUAL(pow(LIVE(float2(-2, 1)), 7), float2(-128, 1));
      FINISH;
  }
resources:
  Report: {count: 8}
  Table: {data: [5]}
  Other: {data: [6]}
  Words: {type: float, data: [10, 11, 12, 13, 20, 21, 22, 23]}
steps: [{dispatch: main, groups: [1, 1, 1], bind: {t0: Table, b1: Words}}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
