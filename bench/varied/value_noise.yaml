# Octaves of hashed noise, in a 10x10 group.
source: |
  RWTexture2D<float> gHeight;
  float Hash(int2 p) { uint h = p.x * 374761393u + p.y * 668265263u; h = (h ^ h >> 13) * 1274126177u; return (h >> 8) / 16777216.0; }

  [numthreads(10, 10, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      float2 p = id.xy / 64.0;
      float height = 0, amplitude = 0.5;
      for (int octave = 0; octave < 6; ++octave, p *= 2, amplitude *= 0.5)
      {
          int2 cell = floor(p);
          float2 t = smoothstep(0, 1, frac(p));
          height += amplitude * lerp(lerp(Hash(cell), Hash(cell + int2(1, 0)), t.x), lerp(Hash(cell + int2(0, 1)), Hash(cell + 1), t.x), t.y);
      }
      gHeight[id.xy] = height;
  }
resources:
  gHeight: {format: R16_UNORM, size: [1000, 1000]}
steps: [{dispatch: main, groups: [100, 100, 1]}]
