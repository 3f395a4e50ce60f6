# A call through an interface reaches the class of the object that was passed.
flags: [-T, cs_5_0]
source: |
  #include "expect.hlsli"
  interface Shape { float area(); void grow(float by); };
  interface Named { int name(); int name(int suffix); };
  interface Solid : Shape { float volume(); };
  class Square : Shape {
      float side;
      float area() { return side * side; }
      void grow(float by) { side += by; }
  };
  class Hollow : Square { float hole; float area() { return side * side - hole; } };
  class Tagged : Hollow { int tag; };
  class Cube : Named, Tagged, Solid {
      float volume() { return side * side * side; }
      int name() { return tag; }
      int name(int suffix);
  };
  int Cube::name(int suffix) { return tag * 10 + suffix; }
  class Unit : Shape { float area() { return 1; } void grow(float by) {} };

  float twice(Shape shape) { return 2 * shape.area(); }
  float grown(Shape shape) { shape.grow(1); return twice(shape); }
  float depth(Solid solid) { return solid.volume() / grown(solid); }
  int names(inout Named named) { return named.name() + named.name(3); }
  Shape itself(Shape shape) { return shape; }

  Square Stored = {5};
  Shape Default = Stored;
  static Unit One;
  groupshared Square Shared[2];
  [numthreads(1, 1, 1)]
  void main()
  {
      Square square = {LIVE(2)};
      EQUAL(twice(square), 8);
      EQUAL(grown(square), 18);
      EQUAL(square.side, 3);
      Cube cube = {LIVE(3), 7, 4};
      EQUAL(twice(cube), 4);
      EQUAL(depth(cube), 1.5);
      EQUAL(names(cube), 47);
      Shape alias = square;
      alias.grow(1);
      EQUAL(float2(square.side, itself(alias).area()), float2(4, 16));
      EQUAL(float3(twice(One), Default.area(), ((Shape)Stored).area()), float3(2, 25, 25));
      Shared[1].side = 6;
      EQUAL(grown(Shared[LIVE(1)]), 98);
      EQUAL(Shared[1].side, 7);
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
