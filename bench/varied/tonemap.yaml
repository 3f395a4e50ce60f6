# Transcendental functions, a half-float source and an early return, on a size that is no multiple of the group.
source: |
  cbuffer Settings { uint2 gSize; float gExposure; float gVignette; };
  Texture2D<float4> gScene;
  RWTexture2D<float4> gDisplay;

  float3 Filmic(float3 x) { return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)); }

  [numthreads(8, 8, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      if (any(id.xy >= gSize)) return;
      float2 centred = (id.xy + 0.5) / gSize - 0.5;
      float3 light = gScene[id.xy].rgb * exp2(gExposure) * exp(-gVignette * dot(centred, centred));
      gDisplay[id.xy] = float4(pow(Filmic(light), 1 / 2.2), 1);
  }
resources:
  gScene: {format: R16G16B16A16_FLOAT, size: [1366, 769], fill: random}
  gDisplay: {format: R8G8B8A8_UNORM, size: [1366, 769]}
set: {gSize: [1366, 769], gExposure: 0.5, gVignette: 1.5}
steps: [{dispatch: main, threads: gDisplay}]
