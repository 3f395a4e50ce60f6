# A window whose radius is a constant of the job, with an exponential for each tap.
source: |
  cbuffer Settings { int gRadius; float gSharpness; };
  Texture2D<float4> gNoisy;
  RWTexture2D<float4> gSmooth;

  [numthreads(32, 32, 1)]
  void main(int3 id : SV_DispatchThreadID)
  {
      float3 centre = gNoisy[id.xy].rgb;
      float4 sum = 0;
      for (int y = -gRadius; y <= gRadius; y++)
          for (int x = -gRadius; x <= gRadius; x++)
          {
              float3 near = gNoisy[id.xy + int2(x, y)].rgb;
              sum += float4(near, 1) * exp(-gSharpness * dot(near - centre, near - centre) - 0.1 * (x * x + y * y));
          }
      gSmooth[id.xy] = sum / sum.w;
  }
resources:
  gNoisy: {format: R8G8B8A8_UNORM, size: [500, 375], fill: random}
  gSmooth: {format: R8G8B8A8_UNORM, size: [500, 375]}
set: {gRadius: 3, gSharpness: 4}
steps: [{dispatch: main, threads: gSmooth}]
