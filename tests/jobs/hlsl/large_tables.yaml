# Tables and initialisers of thousands of scalars hold their values, and compile quickly on every device. Each table is
# filled from a formula of its index, which the shader works out again as it runs.
flags: [-T, cs_6_2, -enable-16bit-types]
source: |
  #define X4(F, n) F(n), F(n + 1), F(n + 2), F(n + 3)
  #define X16(F, n) X4(F, n), X4(F, n + 4), X4(F, n + 8), X4(F, n + 12)
  #define X64(F, n) X16(F, n), X16(F, n + 16), X16(F, n + 32), X16(F, n + 48)
  #define X256(F, n) X64(F, n), X64(F, n + 64), X64(F, n + 128), X64(F, n + 192)
  #define X1024(F, n) X256(F, n), X256(F, n + 256), X256(F, n + 512), X256(F, n + 768)

  #define EDGE(n) (int(n) * 7 % 13 - 1)
  #define HASH(n) (uint(n) * 2654435761u)
  #define POINT(n) float3(n, -(n), (n) * 0.5)
  #define WIDE(n) (uint64_t(n) << 33 | 5)
  #define ODD(n) ((n) % 3 == 1)
  #define NARROW(n) int16_t(100 - int(n))
  #define PAIR(n) {int2(n, 3), (n) * 0.25}
  struct Pair { int2 whole; float part; };

  static const int kEdges[256][16] = {X1024(EDGE, 0), X1024(EDGE, 1024), X1024(EDGE, 2048), X1024(EDGE, 3072)};
  static const uint kHashes[] = {X1024(HASH, 0), HASH(1024)};
  static const float3 kPoints[256] = {X256(POINT, 0)};
  static const uint64_t kWide[256] = {X256(WIDE, 0)};
  static const bool kOdd[256] = {X256(ODD, 0)};
  static const int16_t kNarrow[256] = {X256(NARROW, 0)};
  static const Pair kPairs[256] = {X256(PAIR, 0)};
  RWStructuredBuffer<uint> right;

  [numthreads(64, 1, 1)]
  void main(uint i : SV_DispatchThreadID) {
    uint changed[1025] = {i, X1024(HASH, 1)};
    changed[i + 1] = 7;
    bool edges = true;
    [loop] for (uint k = 0; k < 16; ++k) edges = edges && kEdges[i][k] == EDGE(16 * i + k);
    const bool checks[] = {
      edges,
      kHashes[4 * i + 4] == HASH(4 * i + 4),
      all(kPoints[i] == POINT(float(i))) && kPoints[255 - i].z == (255 - i) * 0.5,
      kWide[i] == WIDE(i),
      kOdd[i] == ODD(i),
      kNarrow[i] == NARROW(i),
      all(kPairs[i].whole == int2(i, 3)) && kPairs[i].part == i * 0.25,
      changed[i / 256] == i && changed[i + 1] == 7 && changed[1024 - i] == HASH(1024 - i)};
    [unroll] for (uint n = 0; n < 8; ++n) InterlockedAdd(right[n], checks[n] ? 1 : 0);
  }
resources:
  right: {count: 8}
steps:
  - {dispatch: main, threads: [256]}
expect:
  right: {data: [256, 256, 256, 256, 256, 256, 256, 256]}
