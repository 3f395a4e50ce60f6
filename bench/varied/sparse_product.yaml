# Rows of different lengths, with indices from the data.
source: |
  struct Entry { uint column; float value; };
  StructuredBuffer<uint> gLengths;
  StructuredBuffer<Entry> gEntries;
  StructuredBuffer<float> gVector;
  RWStructuredBuffer<float> gProduct;

  [numthreads(256, 1, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      float sum = 0;
      uint first = id.x * 16, end = first + 4 + gLengths[id.x] % 13;
      for (uint e = first; e < end; ++e) sum += gEntries[e].value * gVector[gEntries[e].column % 65536];
      gProduct[id.x] = sum;
  }
resources:
  gLengths: {count: 131072, fill: random}
  gEntries: {count: 2097152, fill: random}
  gVector: {count: 65536, fill: random}
  gProduct: {count: 131072}
steps: [{dispatch: main, groups: [512, 1, 1]}]
