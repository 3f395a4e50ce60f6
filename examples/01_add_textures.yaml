# Adds two textures, one thread for each texel.
source: |
  Texture2D<float4> a;
  Texture2D<float4> b;
  RWTexture2D<float4> sum;

  // A dispatch runs whole groups, so some threads fall outside this small texture.
  // That is safe: they read zeros, and their writes are dropped.
  [numthreads(8, 8, 1)]
  void main(uint2 id : SV_DispatchThreadID)
  {
      sum[id] = a[id] + b[id];
  }
resources:
  a: {format: R32G32B32A32_FLOAT, size: [2, 1], data: [[1, 2, 3, 4], [5, 6, 7, 8]]}
  b: {like: a, fill: [10, 20, 30, 40]}
  sum: {like: a}
steps:
  - {dispatch: main, threads: sum}
expect:
  sum: {data: [[11, 22, 33, 44], [15, 26, 37, 48]]}
