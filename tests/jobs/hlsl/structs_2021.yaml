# Methods, operators, inheritance, namespaces, enums and bit-fields.
flags: [-T, cs_6_6]
source: |
  #include "expect.hlsli"
  namespace shapes
  {
      enum class Kind : uint { Point, Line = 4, Curve };
      enum Flags { kVisible = 1, kSolid = kVisible << 1 };
      struct Base
      {
          int id;
          int twice() { return 2 * get(); }
          int get() { return this.id; }
          void bump() { id++; }
          int later(int by);
          static const int kSides = 3;
          static int sides() { return kSides; }
      };
      int Base::later(int by) { return id + by; }
      int idOf(Base base) { return base.id; }
      namespace detail { static const float kHalf = 0.5; }
  }
  using namespace shapes::detail;

  struct Derived : shapes::Base
  {
      float2 at;
      int get() { return -id; }
      void bumpTwice() { bump(); bump(); }
      Derived operator+(Derived other) { Derived sum = {id + other.id, at + other.at}; return sum; }
      bool operator<(int limit) { return id < limit; }
      float operator[](uint axis) { return at[axis]; }
      float operator()(float a, float b) { return a * at.x + b; }
      operator float() { return at.y; }
  };

  struct Bits { uint low : 3; int mid : 5; shapes::Kind kind : 2; uint next : 30; };
  RWStructuredBuffer<Bits> Packed;

  [numthreads(1, 1, 1)]
  void main()
  {
      Derived d = {LIVE(3), 1, 2};
      d.bumpTwice();
      EQUAL(int4(d.id, d.get(), d.twice(), d.later(1)), int4(5, -5, 10, 6));
      EQUAL(int3(idOf(d), d.shapes::Base::get(), shapes::Base::sides()), int3(5, 5, 3));
      Derived all_[2] = {d, d + d};
      all_[LIVE(1)].bump();
      EQUAL(float4(all_[1].id, all_[1][1], d(3, 4), (float)d), float4(11, 4, 7, 2));
      EXPECT(d < 6);
      EQUAL(float3((uint)shapes::Kind::Curve, shapes::kVisible | shapes::kSolid, kHalf), float3(5, 3, 0.5));
      Derived other = select(LIVE(false), d, all_[1]);
      EQUAL(other.id, 11);

      EQUAL(sizeof(Bits), 8);
      Bits bits = {LIVE(13), -2, 3, 6};
      bits.mid += 1;
      EQUAL(int3(bits.low, bits.mid, bits.kind), int3(5, -1, 3));
      Packed[0] = bits;
      Packed[0].next++;
      FINISH;
  }
resources:
  Report: {count: 8}
  Packed: {count: 1}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
  Packed: {data: [1021, 7]}
