# HLSL 2021 short-circuits, and keeps a loop's variable in the loop.
flags: [-HV, "2021"]
source: |
  #include "expect.hlsli"
  [numthreads(1, 1, 1)]
  void main()
  {
      int n = 0, i = 7;
      bool skipped = LIVE(false) && ++n > 0;
      skipped = true || ++n > 0;
      skipped = LIVE(false) || ++n > 0;
      int chosen = LIVE(true) ? ++n : (n += 10);
      EQUAL(int2(n, chosen), int2(2, 2));
      for (int i = 0; i < 3; ++i) {}
      EQUAL(i, 7);
      EXPECT(LIVE(-1) < 0x10);
      EQUAL(int3(__HLSL_VERSION, __hlsl_dx_compiler, __SHADER_TARGET_STAGE), int3(2021, 1, __SHADER_STAGE_COMPUTE));
      EQUAL(uint3(sizeof(1L), sizeof(1LL), LIVE(0x80000000) * 2UL >> 1), uint3(4, 8, 0));
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
