# Indices into swizzles and truncations, which stay places, in each kind of memory.
flags: [-T, cs_6_0]
source: |
  #include "expect.hlsli"
  struct Item { int4 v; int3x3 m; row_major int3x3 r; };
  RWStructuredBuffer<Item> Items;
  groupshared Item common;

  #define CHECK(item)                                                                       \
    item.v = int4(10, 11, 12, 13);                                                          \
    item.m = item.r = int3x3(0, 1, 2, 3, 4, 5, 6, 7, 8);                                    \
    EQUAL(int3(item.v.wxz[LIVE(0)], item.v.wxz[LIVE(2)], item.v.wxz.zx[1]), int3(13, 12, 13)); \
    EQUAL(int2(item.m._m21_m02[LIVE(0)], item.r._m21_m02[LIVE(1)]), int2(7, 2));            \
    EQUAL(item.m[LIVE(2)].zy[LIVE(1)].xx, int2(7, 7));                                      \
    EQUAL(((int2x2)item.m)[LIVE(1)] + ((int2x2)item.r)[LIVE(1)], int2(6, 8));               \
    EQUAL(((int3x1)item.m)[LIVE(2)][0] + ((int1x1)item.r)[0][0], 6);                        \
    item.v.wy[LIVE(1)] = 21;                                                                \
    item.m._m21_m02[LIVE(1)] = 22;                                                          \
    item.r[LIVE(1)].zx = int2(25, 23);                                                      \
    EQUAL(item.v, int4(10, 21, 12, 13));                                                    \
    EQUAL(item.m, int3x3(0, 1, 22, 3, 4, 5, 6, 7, 8));                                      \
    EQUAL(item.r, int3x3(0, 1, 2, 23, 4, 25, 6, 7, 8))

  [numthreads(1, 1, 1)] void main() {
    Item own;
    CHECK(own);
    CHECK(common);
    CHECK(Items[0]);
    InterlockedAdd(common.m._m21_m02[LIVE(0)], 30);
    InterlockedAdd(Items[0].m._m21_m02[LIVE(0)], 30);
    EQUAL(int2(common.m[2][1], Items[0].m[2][1]), 37);
    FINISH;
  }
resources:
  Report: {count: 8}
  Items: {count: 1}
steps: [{dispatch: main, groups: 1}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
  Items: {type: int, data: [10, 21, 12, 13,  0, 3, 6, 1, 4, 37, 22, 5, 8,  0, 1, 2, 23, 4, 25, 6, 7, 8]}
