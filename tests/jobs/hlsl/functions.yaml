# Arguments are copied in and out, and the nearest overload is chosen.
source: |
  #include "expect.hlsli"
  struct Big { float values[100]; int tag; };
  static int shared_;
  groupshared uint total;

  int which(float) { return 1; }
  int which(int) { return 2; }
  int which(uint) { return 3; }
  int which(min16float) { return 4; }
  int which(float3) { return 5; }
  int which(half) { return 6; }
  int widened(double) { return 1; }
  int widened(int) { return 2; }
  int mixed(float, float) { return 1; }
  int mixed(int, int) { return 2; }
  int mixed(uint, uint) { return 3; }
  void mark(inout RWStructuredBuffer<uint> report) { report[0] = 1; }
  float length(int2 p) { return abs(p.x) + abs(p.y); }
  float scaled(float x, float by = 2);
  float scaled(float x, float by) { return x * by; }

  void swap(inout float a, inout float b) { float t = a; a = b; b = t; }
  int changeBoth(inout int a, inout int b) { a = 1; b = 2; return a; }
  int observe(inout int x) { x = 5; return shared_; }
  void halve(float x, out float result) { x /= 2; result = x; }
  int stale(int values[2], inout int first) { first = 9; return values[0]; }
  float last(Big big) { return big.values[99]; }
  void count(inout uint counter) { InterlockedAdd(counter, 2); }
  void main(int unused) {}

  Big ramp(int tag)
  {
      Big big = (Big)0;
      if (tag == 0) return big;
      for (int i = 0; i < 100; ++i) big.values[i] = i * tag;
      big.tag = tag;
      return big;
  }

  [numthreads(1, 1, 1)]
  void main()
  {
      EQUAL(int4(which(1.0), which((int)1), which(1u), which((min16float)1)), int4(1, 2, 3, 4));
      EQUAL(int3(which(int3(1, 2, 3)), which(1.0h), widened(1.0f)), int3(5, 6, 1));
      EQUAL(int4(mixed(1.0f, 1.0), mixed(1, 1u), mixed(1.5f, (int)1), mixed((int)1, 1u)), int4(1, 3, 2, 2));
      NEAR(float2(length(int2(3, -4)), length(float2(3, -4))), float2(7, 5));
      float min = 3, step = 4;
      EQUAL(min(min, step) + step(min, step), 4);
      EQUAL(float2(scaled(3), scaled(3, 3)), float2(6, 9));

      float2 v = LIVE(float2(1, 2));
      swap(v.x, v.y);
      EQUAL(v, float2(2, 1));
      int x = 0;
      EQUAL(changeBoth(x, x), 1);
      EQUAL(observe(shared_), 0);
      EQUAL(shared_, 5);
      int slots[2] = {1, 2}, at = 0;
      halve(7, slots[at++]);
      EQUAL(int3(slots[0], slots[1], at), int3(3, 2, 1));
      EQUAL(stale(slots, slots[0]), 3);

      Big a = ramp(LIVE(2)), b = a;
      a.values[99] = -1;
      EQUAL(float4(last(a), last(b), b.tag, last(ramp(LIVE(0)))), float4(-1, 198, 2, 0));
      total = 1;
      count(total);
      EQUAL(total, 3);
      mark(Report);
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
