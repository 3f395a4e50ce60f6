# The wave and quad intrinsics, in a group of four threads, which is one wave at any wave size.
source: |
  RWStructuredBuffer<uint4> Out;
  static uint row, lane;
  void put(uint value) { Out[row++][lane] = value; }
  [numthreads(4, 1, 1)]
  void main(uint i : SV_GroupIndex)
  {
      lane = i;
      const uint x = uint4(6, 3, 6, 7)[i];
      put(WaveGetLaneIndex() + 10 * WaveIsFirstLane() + 100 * (WaveGetLaneCount() >= 4));
      put(WaveActiveAnyTrue(x == 3) + 10 * WaveActiveAllTrue(x == 6) + 100 * WaveActiveAllEqual(x > 0));
      put(WaveActiveBallot(x == 6).x + 10 * WaveActiveCountBits(x > 3));
      put(WaveReadLaneAt(x, 3 - i) + 10 * WaveReadLaneFirst(x));
      put(WaveActiveSum(x) + 100 * WaveActiveProduct((float)x));
      put(WaveActiveMin(x - 4) + 10 * -WaveActiveMin((int)x - 4) + 100 * WaveActiveMax(x));
      put(WaveActiveBitAnd(x) + 10 * WaveActiveBitOr(x) + 100 * WaveActiveBitXor(x));
      put(WavePrefixSum(x) + 100 * WavePrefixProduct(x));
      put(WavePrefixCountBits(x == 6));
      uint among = 0;
      if (i != 0) among = WaveActiveSum(x);
      put(among);
      put(QuadReadAcrossX(x) + 10 * QuadReadAcrossY(x) + 100 * QuadReadAcrossDiagonal(x));
      put(QuadReadLaneAt(x, 1) + 10 * QuadAny(x == 7) + 100 * QuadAll(x == 6));
      const float nan = asfloat(0x7FC00000 | x);
      put(isnan(WaveActiveMin(nan)) + 10 * isnan(WaveActiveMax(nan)) + 100 * (uint)WaveActiveMax(i == 1 ? 2 : nan));
  }
resources:
  Out: {count: 13}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Out:
    data: [110, 101, 102, 103,  101, 101, 101, 101,  35, 35, 35, 35,  67, 66, 63, 66,
           75622, 75622, 75622, 75622,  712, 712, 712, 712,  472, 472, 472, 472,  100, 606, 1809, 10815,
           0, 1, 1, 2,  0, 16, 16, 16,  763, 676, 367, 636,  13, 13, 13, 13,  211, 211, 211, 211]
