# Trilinear samples of a volume, displaced by the data.
source: |
  Texture3D<float4> gVelocity;
  Texture3D<float> gSmoke;
  SamplerState gLinear;
  RWTexture3D<float> gMoved;

  [numthreads(8, 8, 8)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      float3 from = id + 0.5 - (gVelocity[id].xyz - 0.5) * 3;
      gMoved[id] = gSmoke.SampleLevel(gLinear, from / 96, 0) * 0.99;
  }
resources:
  gVelocity: {format: R16G16B16A16_FLOAT, size: [96, 96, 96], fill: random}
  gSmoke: {format: R16_FLOAT, size: [96, 96, 96], fill: random}
  gLinear: {filter: linear, address: clamp}
  gMoved: {format: R16_FLOAT, size: [96, 96, 96]}
steps: [{dispatch: main, groups: [12, 12, 12]}]
