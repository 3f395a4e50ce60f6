# The checks that the other jobs here rely on do fail when they should.
source: |
  #include "expect.hlsli"
  [numthreads(1, 1, 1)]
  void main()
  {
      EXPECT(LIVE(bool2(true, false)));
      EQUAL(LIVE(int3(1, 2, 3)), int3(1, 2, 4));
      NEAR(LIVE(1.0), 1.001);
      NEAR(NAN, 1.0);
      BITS(LIVE(-0.0), 0);
      EQUAL(LIVE(2), 2);
      Report[0] = failures;
      for (uint i = 1; i < 6; ++i) Report[i] = Report[i] != 0;
  }
resources:
  Report: {count: 7}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [5, 1, 1, 1, 1, 1, 0]}
