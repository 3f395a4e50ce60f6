# Five bilinear taps of a packed-float picture, at half its size.
source: |
  cbuffer Settings { float2 gTexel; };
  Texture2D<float3> gLarge;
  SamplerState gLinear;
  RWTexture2D<float4> gSmall;

  [numthreads(8, 8, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      float2 uv = (2 * id.xy + 1) * gTexel;
      float3 sum = gLarge.SampleLevel(gLinear, uv, 0) * 4;
      sum += gLarge.SampleLevel(gLinear, uv + gTexel * float2(-1, -1), 0);
      sum += gLarge.SampleLevel(gLinear, uv + gTexel * float2(1, -1), 0);
      sum += gLarge.SampleLevel(gLinear, uv + gTexel * float2(-1, 1), 0);
      sum += gLarge.SampleLevel(gLinear, uv + gTexel * float2(1, 1), 0);
      gSmall[id.xy] = float4(sum / 8, 1);
  }
resources:
  gLarge: {format: R11G11B10_FLOAT, size: [1920, 1080], fill: random}
  gLinear: {filter: linear, address: clamp}
  gSmall: {format: R16G16B16A16_FLOAT, size: [960, 540]}
set: {gTexel: [0.000520833333, 0.000925925926]}
steps: [{dispatch: main, threads: gSmall}]
