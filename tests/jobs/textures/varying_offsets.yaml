# An offset that is not a constant has four bits in a sample and six in a gather, and moves each mip by its own texels.
source: |
  Texture2D<float> Ramp;
  SamplerState Nearest { Filter = MIN_MAG_POINT_MIP_LINEAR; AddressU = Wrap; AddressV = Wrap; };
  StructuredBuffer<int2> Offsets;
  RWStructuredBuffer<float3> Results;

  [numthreads(6, 1, 1)]
  void main(uint i : SV_GroupIndex)
  {
      const float2 first = float2(0.05, 0.25);
      Results[i] = float3(Ramp.SampleLevel(Nearest, first, 0, int2(0, Offsets[i].y)),
                          Ramp.SampleLevel(Nearest, first, 0.5, int2(Offsets[i].x, 1)),
                          Ramp.Gather(Nearest, float2(0.1, 0.5), Offsets[i]).w);
  }
resources:
  Ramp:
    format: R32_FLOAT
    size: [10, 2]
    mips: 2
    data: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 100, 200, 300, 400, 500]
  Offsets: {data: [[0, 0], [7, 0], [-8, 1], [8, 0], [19, -1], [33, 0]]}
  Results: {count: 6}
steps:
  - {dispatch: main, groups: 1}
expect:
  Results:
    data: [[0, 55, 0], [0, 158.5, 7], [10, 156, 12], [0, 156, 8], [10, 206.5, 19], [0, 105.5, 9]]
    tolerance: 0.001
