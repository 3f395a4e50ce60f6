# A depth-first walk with a private stack, whose length and path differ for every thread.
source: |
  StructuredBuffer<float4> gSpheres;
  StructuredBuffer<float4> gQueries;
  RWStructuredBuffer<uint> gHits;

  [numthreads(64, 1, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      uint stack[24], depth = 0, hits = 0;
      stack[depth++] = 1;
      float3 here = gQueries[id.x].xyz;
      while (depth != 0)
      {
          uint node = stack[--depth];
          float4 sphere = gSpheres[node];
          if (node > 7 && any(abs(sphere.xyz - here) > 0.5 + 0.125 * sphere.w)) continue;
          if (node >= 2048) { hits += node; continue; }
          stack[depth++] = 2 * node;
          stack[depth++] = 2 * node + 1;
      }
      gHits[id.x] = hits;
  }
resources:
  gSpheres: {count: 4096, fill: random}
  gQueries: {count: 16384, fill: random}
  gHits: {count: 16384}
steps: [{dispatch: main, groups: [256, 1, 1]}]
