# Neighbouring groups store to different elements of a private array under a mask. LLVM 19 miscompiles one way of
# making that mask for AVX-512, and only in code of about this shape.
source: |
  RWStructuredBuffer<uint> Result;
  cbuffer Settings { uint gZero, gSmall, gWidth, gBig; uint4 gList[3]; };
  struct Pair { uint a; uint2 b; };
  groupshared uint4 shared0[132];
  [numthreads(8, 8, 1)]
  void main(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID, uint3 group : SV_GroupID, uint tid : SV_GroupIndex) {
    uint flatGroup = (group.z * 7u + group.y) * 4u + group.x;
    uint flat = (id.z * 56u + id.y) * 32u + id.x;
    uint serial = flatGroup * 64u + tid;
    uint v0 = tid, v1 = (serial + 1u) * 0x9E3779B1u ^ tid, v2 = id.x * 7u + id.y, v3 = gSmall, g0 = group.x + 2u;
    uint4 quad = uint4(id, 9u);
    uint table[5] = {1u, tid, 3u, id.y, 5u};
    Pair pairs[2] = {{1u, uint2(2u, id.x)}, {tid, uint2(5u, 6u)}};
    float real = 2.25;
    bool flag = (tid & 1u) != 0u;
    for (uint ishared0 = tid; ishared0 < 132u; ishared0 += 64u) shared0[ishared0] = 1u + ishared0;
    GroupMemoryBarrierWithGroupSync();
    if (((uint(double(flatGroup) * 0.5 + double(group.y & 255u)) & 3u) != 0u) && true) {
      Result[flat] = v0 + 3u * v1 + 5u * v2 + 7u * v3 + g0;
      return;
    }
    table[(g0 & 3u)] = 1u;
    if (((v1 & 3u) == 1u) && true) {
      Result[flat] = v0 + 3u * v1 + 5u * v2 + 7u * v3 + g0;
      return;
    }
    Result[flat] ^= dot(quad, uint4(1u, 3u, 5u, 7u)) + table[min(1u, 4u)] + table[2] + pairs[1].a + pairs[0].b.x + uint(int(real)) + uint(flag);
  }
resources:
  Result: {count: 48}
flags: [-T, cs_6_6, -enable-16bit-types, -HV, '2018']
set: {gZero: 0, gSmall: 2, gWidth: 32, gBig: 4294967290, gList: [3, 1, 4, 1, 5, 9, 26, 5, 35, 8, 97, 0]}
steps: [{dispatch: main, groups: [2, 1, 1]}]
expect:
  Result:
    data: [
      3668340003, 72, 2415085451, 78, 1161830899, 84, 4203543643, 90,
      2218898172, 82, 965643620, 88, 4007356364, 94, 2754101812, 100,
      0, 0, 0, 0, 0, 0, 0, 0,
      0, 0, 0, 0, 0, 0, 0, 0,
      2950288816, 91, 1697034264, 97, 443779712, 103, 3485492456, 109,
      1500846985, 101, 247592433, 107, 3289305177, 113, 2036050625, 119]
