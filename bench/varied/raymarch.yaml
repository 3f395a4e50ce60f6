# A divergent loop with a long body, and shading that only some threads do.
source: |
  RWTexture2D<float4> gImage;

  float Scene(float3 p)
  {
      float3 cell = abs(frac(p * 0.25) * 4 - 2) - 0.6;
      float box = length(max(cell, 0)) - 0.2;
      return min(box, p.y + 1.5 + 0.1 * sin(p.x * 2) * cos(p.z * 2));
  }

  [numthreads(16, 16, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      float3 ray = normalize(float3((float2(id.xy) - float2(320, 184)) / 368, 1));
      float t = 0.1;
      bool hit = false;
      for (int i = 0; i < 64 && t < 30; i++)
      {
          float d = Scene(ray * t);
          if (d < 0.002 * t) { hit = true; break; }
          t += d;
      }
      float3 colour = float3(0.5, 0.6, 0.8);
      if (hit)
      {
          float3 p = ray * t;
          float2 e = float2(0.02, 0);
          float3 normal = normalize(float3(Scene(p + e.xyy), Scene(p + e.yxy), Scene(p + e.yyx)) - Scene(p));
          colour = lerp(colour, saturate(dot(normal, float3(0.6, 0.7, -0.4))), exp(-0.01 * t * t));
      }
      gImage[id.xy] = float4(colour, 1);
  }
resources:
  gImage: {format: R8G8B8A8_UNORM, size: [640, 368]}
steps: [{dispatch: main, threads: gImage}]
