# Each mip holds its own number. The values follow Direct3D 11.3, 7.18.10 and 7.18.11, and the defaults of Effects 11.
language: fx
source: |
  Texture2D<float> Chain;
  RWStructuredBuffer<float> Seen;
  float Zero;
  SamplerState Bordered { Filter = MIN_MAG_MIP_POINT; AddressU = BORDER; AddressV = BORDER; };
  SamplerState Crossed { MinLOD = 3; MaxLOD = 0; };
  SamplerState Nearest { Filter = MIN_MAG_MIP_POINT; };
  SamplerState Smooth { MaxAnisotropy = 16; };
  SamplerState Sixteen { Filter = ANISOTROPIC; };
  SamplerState Four { Filter = ANISOTROPIC; MaxAnisotropy = 4; };
  SamplerState NoMips { MinFilter = LINEAR; MipFilter = NONE; };
  [numthreads(1, 1, 1)]
  void main()
  {
      int n = 0;
      Seen[n++] = Chain.SampleLevel(Bordered, -1, 2);
      Seen[n++] = Chain.SampleLevel(Crossed, 0.5, 2);
      Seen[n++] = Chain.SampleLevel(NoMips, 0.5, 2);
      for (int i = 0; i < 3; ++i) Seen[n++] = Chain.SampleLevel(Nearest, 0.5, i + 0.5 + Zero);
      Seen[n++] = 256 * Chain.SampleLevel(Smooth, 0.5, 1 + 3.2 / 256 + Zero);

      const float2 along = float2(16, 0) / 32;
      const float2 across = float2(0, 1) / 32;
      Seen[n++] = Chain.SampleGrad(Smooth, 0.5, along, across);
      Seen[n++] = Chain.SampleGrad(Sixteen, 0.5, along, across);
      Seen[n++] = Chain.SampleGrad(Sixteen, 0.5, 2 * across, along);
      Seen[n++] = Chain.SampleGrad(Four, 0.5, along, across);
      Seen[n++] = Chain.SampleLevel(Sixteen, 0.5, 2.5);
  }
resources:
  Chain: {size: [32, 32], format: R32_FLOAT, mips: all}
  Mip1: {view: Chain, mip: 1, mips: 1}
  Mip2: {view: Chain, mip: 2, mips: 1}
  Mip3: {view: Chain, mip: 3, mips: 1}
  Mip4: {view: Chain, mip: 4, mips: 1}
  Seen: {count: 12}
set: {Zero: 0}
steps:
  - {clear: Mip1, value: 1}
  - {clear: Mip2, value: 2}
  - {clear: Mip3, value: 3}
  - {clear: Mip4, value: 4}
  - {dispatch: main, groups: 1}
expect:
  Seen: {data: [0, 3, 0, 1, 2, 3, 259, 4, 0, 1, 2, 2.5]}
