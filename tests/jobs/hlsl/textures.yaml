# The methods of textures take their arguments in the right places.
# not as SPIR-V: it gathers comparisons of the green channel
source: |
  #include "expect.hlsli"
  Texture2D Grid;
  Texture2D<float> Depth;
  Texture2D<uint> Words;
  vk::SampledTexture2D<float> Paired[2];
  RWTexture2D<float2> Canvas;
  SamplerState Nearest { Filter = MIN_MAG_MIP_POINT; AddressU = Wrap; AddressV = WRAP; };
  SamplerState Smooth { Filter = MIN_MAG_LINEAR_MIP_POINT; };
  SamplerComparisonState Nearer { Filter = COMPARISON_MIN_MAG_MIP_LINEAR; ComparisonFunc = LESS; };

  half corner(Texture2D<half> halves) { return halves[uint2(1, 1)]; }

  [numthreads(1, 1, 1)]
  void main()
  {
      const float2 centre = LIVE(0.5), corner = LIVE(0.25);
      float width, height, mips;
      Grid.GetDimensions(0, width, height, mips);
      EQUAL(float3(width, height, mips), float3(2, 2, 1));
      EQUAL(Canvas.Length, uint2(2, 1));
      EQUAL(float3(Grid[uint2(1, 0)].x, Grid.mips[0][uint2(0, 1)].y, Grid.Load(int3(0, 0, 0), int2(1, 1)).z), float3(2, 30, 400));
      EQUAL(Grid.SampleLevel(Smooth, centre, 0), float4(2.5, 25, 250, -2.5));
      EQUAL(Grid.SampleLevel(Nearest, corner, 0, int2(-1, 0)).x, 2);
      EQUAL(Grid.SampleGrad(Nearest, corner, 0.0, 0.0, int2(0, 1)).x, 3);
      EQUAL(Grid.Gather(Smooth, centre), float4(3, 4, 2, 1));
      EQUAL(Words.GatherRaw(Nearest, centre), uint4(3, 4000000000, 2, 1));
      EQUAL(corner(Depth), 0.7);
      Barrier(Canvas, DEVICE_SCOPE);
      EQUAL(Grid.GatherGreen(Smooth, centre), float4(30, 40, 20, 10));
      EQUAL(Grid.GatherBlue(Nearest, centre, int2(1, 0)), float4(400, 300, 100, 200));
      EQUAL(Grid.GatherAlpha(Smooth, centre), -float4(3, 4, 2, 1));
      EQUAL(Grid.GatherRed(Nearest, centre, int2(0, 0), int2(1, 0), int2(0, 1), int2(1, 1)), float4(3, 3, 4, 4));
      EQUAL(Depth.SampleCmpLevelZero(Nearer, centre, 0.2), 0.75);
      EQUAL(Depth.SampleCmpLevel(Nearer, centre, 0.6, 0), 0.25);
      EQUAL(Depth.GatherCmp(Nearer, centre, 0.4), float4(1, 1, 0, 0));
      EQUAL(Grid.GatherCmpGreen(Nearer, centre, 25), float4(1, 1, 0, 0));
      EQUAL(Grid.GatherCmpAlpha(Nearer, centre, -1.5), float4(0, 0, 0, 1));
      EQUAL(Grid.GatherCmpBlue(Nearer, centre, 150, int2(0, -1), int2(0, -1), int2(0, 0), int2(0, 1)), float4(0, 1, 1, 1));
      EQUAL(float3(Paired[0].SampleLevel(0.5, 0), Paired[LIVE(1)].SampleLevel(1.25, 0), Paired[1].Load(int3(1, 0, 0))), float3(2, 5, 7));
      Canvas[uint2(1, 0)] = float2(5, 6);
      Canvas[uint2(1, 0)].y += 1;
      EQUAL(Canvas.Load(int2(1, 0)), float2(5, 7));
      FINISH;
  }
resources:
  Report: {count: 8}
  Grid: {format: R32G32B32A32_FLOAT, size: [2, 2], data: [1, 10, 100, -1, 2, 20, 200, -2, 3, 30, 300, -3, 4, 40, 400, -4]}
  Depth: {format: R32_FLOAT, size: [2, 2], data: [0.1, 0.3, 0.5, 0.7]}
  Words: {format: R32_UINT, size: [2, 2], data: [1, 2, 3, 4000000000]}
  First: {format: R32_FLOAT, size: [2, 1], data: [1, 3]}
  Second: {format: R32_FLOAT, size: [2, 1], data: [5, 7]}
  Blended: {filter: linear}
  Tiled: {filter: point, address: wrap}
  Canvas: {format: R32G32_FLOAT, size: [2, 1]}
steps: [{dispatch: main, groups: [1, 1, 1], bind: {Paired: [First, Second], Paired_sampler: [Blended, Tiled]}}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
  Canvas: {data: [0, 0, 5, 7]}
