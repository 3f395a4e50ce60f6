source: |
  cbuffer Palette { float4 gColours[256]; };
  StructuredBuffer<uint> gIndices;
  RWStructuredBuffer<float4> gOutput;

  [numthreads(64, 1, 1)]
  void main(uint id : SV_DispatchThreadID) { gOutput[id] = gColours[gIndices[id] & 255]; }
resources:
  Palette: {count: 1, fill: random}
  gIndices: {count: 1048576, fill: random}
  gOutput: {count: 1048576}
steps: [{dispatch: main, threads: gOutput}]
