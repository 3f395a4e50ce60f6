# The order of statics, deduced types, bool bit-fields, overloads on structs, and pasting as FXC does.
source: |
  #include "expect.hlsli"
  struct Flags { bool a : 1; uint n : 3; bool b : 2; int s : 4; };
  struct A { float x; };
  struct B { float y; };
  int pick(A a, float f) { return 1; }
  int pick(B b, int i) { return 2; }
  int pick(A a, int i, int more = 0) { return 3; }
  int near(A a, float f) { return 1; }
  int near(B b, int i) { return 2; }
  template <typename T> T square(T x) { auto result = x * x; return result; }
  template <typename T> struct Box { T inside; };
  #define BOX4(T) Box<Box<Box<Box<T> > > >
  #define BOX16(T) BOX4(BOX4(BOX4(BOX4(T))))
  #define SLOT 3
  #define VALUE(n) value##n
  static const auto kHalf = 0.5;
  constexpr int kThree = 3;
  static ::A Triple[kThree];
  static int Drawn;
  int draw() { return ++Drawn; }
  static const int Before = Drawn, First = draw(), Skipped = draw(), Third = draw();
  [numthreads(1, 1, 1)]
  void main()
  {
      EQUAL(int4(Third, First, Before, Drawn), int4(3, 1, 0, 3));
      EQUAL(uint4('\x41', '\101', '\a', '\0'), uint4(65, 65, 7, 0));
      EQUAL(sizeof(Triple), 12);
      auto seven = 7;
      const auto pair = float2(LIVE(1), 3) * kHalf, same = pair;
      EQUAL(float4(seven / 2, same, square(seven)), float4(3, 0.5, 1.5, 49));
      for (auto i = 0u; i < 2; ++i) EXPECT(i - 2 > 0);

      Flags flags = {LIVE(4), 5, true, -1};
      EQUAL(int4(flags.a, flags.n, flags.b, flags.s), int4(1, 5, 1, -1));
      flags.a = false;
      flags.b = LIVE(8);
      EXPECT(!flags.a && flags.b && sizeof(Flags) == 4);
      EQUAL(flags.n = LIVE(9), 1);

      A a = {1};
      EQUAL(int3(pick(a, 1.5), pick(a, seven), near(a, seven)), int3(1, 3, 1));
      EQUAL(sizeof(BOX16(BOX16(int))), 4);
      int4 v = int4(1, 2, 3, 4);
      v.x = LIVE(9);
      EQUAL(v[LIVE(2)].xx[1], 3);
      const int value3 = 5;
      EQUAL(VALUE(SLOT), 5);
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
