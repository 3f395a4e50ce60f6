# Loops, switches and early exits.
source: |
  #include "expect.hlsli"
  int classify(int x)
  {
      int steps = 0;
      switch (x)
      {
          case 0: return -1;
          case 1: case 2: steps += 1;
          default: { steps += 10; }
          case -5: int late; late = 100; steps += late; break;
          case 7: late = 7; if (steps == 0) { steps = late; break; } steps = 1000;
      }
      return steps;
  }

  int firstAbove(int limit)
  {
      for (int i = 0; ; i++)
          for (int j = 0; j <= i; j++)
              if (i * j > limit) return 10 * i + j;
      return 0;
  }

  int ticket() { static int next = 5; return next++; }

  [numthreads(1, 1, 1)]
  void main()
  {
      EQUAL(int3(classify(LIVE(0)), classify(LIVE(2)), classify(LIVE(3))), int3(-1, 111, 110));
      EQUAL(int2(classify(LIVE(-5)), classify(LIVE(7))), int2(100, 7));
      EQUAL(int3(classify(1), classify(9), classify(7)), int3(111, 110, 7));
      EQUAL(firstAbove(LIVE(7)), 33);

      int sum = 0;
      [loop] for (int i = 0, n = LIVE(6); i < n; ++i)
      {
          switch (i) { case 1: continue; case 2: break; default: sum += i; }
          sum += 100;
      }
      EQUAL(sum, 512);
      int left = LIVE(5), turns = 0;
      do { if (--left == 3) continue; ++turns; } while (left > 3);
      EQUAL(int2(left, turns), int2(3, 1));
      while (true) { if (++turns == 4) break; }
      do ++turns; while (false);
      EQUAL(turns, 5);
      [branch] if (turns < 5) sum = 1; else if (int rest = turns - 3) sum = rest; else sum = 3;
      EQUAL(sum, 2);
      [unroll(2)] for (int k = 0; k < 2; k++) sum = ticket();
      EQUAL(sum + ticket(), 13);
      turns = 0;
      [unroll(3)] for (int m = 0; m < LIVE(10); m++) { if (m == 1) continue; turns += m + 1; }
      [unroll(2)] while (true) turns += 10;
      [unroll(2)] do turns += 100; while (turns > 0);
      [unroll(9)] do turns += 1000; while (turns < 0);
      EQUAL(turns, 1224);
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
