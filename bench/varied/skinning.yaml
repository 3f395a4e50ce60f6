# Raw buffers, packed weights, and matrices chosen by the data.
source: |
  cbuffer Settings { uint gVertices; };
  ByteAddressBuffer gMesh;
  StructuredBuffer<float4> gBones;
  StructuredBuffer<float4> gRest;
  RWByteAddressBuffer gPosed;

  [numthreads(128, 1, 1)]
  void main(uint v : SV_DispatchThreadID)
  {
      if (v >= gVertices) return;
      uint2 packed = gMesh.Load2(v * 8);
      float4 rest = float4(gRest[v].xyz, 1);
      float3 posed = 0;
      [unroll] for (uint i = 0; i < 4; i++)
      {
          uint bone = (packed.x >> (8 * i) & 63) * 3;
          float weight = (packed.y >> (8 * i) & 255) / 1020.0;
          posed += weight * float3(dot(gBones[bone], rest), dot(gBones[bone + 1], rest), dot(gBones[bone + 2], rest));
      }
      gPosed.Store3(v * 12, asuint(posed));
  }
resources:
  gMesh: {count: 800006, fill: random}
  gBones: {count: 192, fill: random}
  gRest: {count: 400003, fill: random}
  gPosed: {count: 1200009}
set: {gVertices: 400003}
steps: [{dispatch: main, threads: [400003, 1, 1]}]
