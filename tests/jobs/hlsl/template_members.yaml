# Members of templates that are defined outside them, specialised variables, and the other declarations of C++.
flags: [-HV, "2021"]
source: |
  #include "expect.hlsli"
  template <int N, class T = float> struct Rule;
  template <class T> struct Rule<2, T> { static const T weights[2]; T sum(); };
  template <class T> struct Rule<3, T> { static const T weights[]; T sum(); };
  template <> struct Rule<4, int> { static const int weights[2]; int sum(); };
  template <class U> const U Rule<2, U>::weights[2] = {3, 4};
  template <class T> const T Rule<3, T>::weights[3] = {5, 6, 7};
  const int Rule<4, int>::weights[2] = {8, 9};
  template <class T> T Rule<2, T>::sum() { return weights[0] + weights[1]; }
  template <class T> T Rule<3, T>::sum() { return weights[0] + weights[1] + weights[2]; }
  int Rule<4, int>::sum() { return weights[0] + weights[1]; }

  template <class T>
  struct Box
  {
      T value;
      static const int kSize;
      static int opened;
      int tag();
      T operator+(T other);
      template <class U> U as();
      template <class U> static U twice(U x, int more = 1);
  };
  template <> const int Box<uint>::kSize = 40;
  template <> int Box<uint>::tag() { return 2; }
  template <class T> const int Box<T>::kSize = sizeof(T);
  template <class T> int Box<T>::opened = 10;
  template <class T> int Box<T>::tag() { return 1; }
  template <class T> T Box<T>::operator+(T other) { return value + other; }
  template <class T> template <class U> U Box<T>::as() { return (U)value; }
  template <class T> template <class U> U Box<T>::twice(U x, int more) { return x + x + more; }
  struct Plain { int base; template <class T> T plus(T x); };
  template <class T> T Plain::plus(T x) { return base + x; }

  template <class A, class B> static const bool kSame = false;
  template <class A> static const bool kSame<A, A> = true;
  template <int N> static const int kTriangle = N + kTriangle<N - 1>;
  template <> static const int kTriangle<0> = 0;

  template <int N> int times(int x) { return N * x; }
  template int times<3>(int);
  template struct Box<double>;

  template <class T> struct Outer { struct Inner; };
  template <class T> struct Outer<T>::Inner { T value; };
  namespace space { struct Late; }
  struct space::Late { int value; };
  template <class T> struct Promised;
  typedef Promised<int> Early;
  template <class T> struct Promised { T value; };
  enum class Level : uint;
  enum class Level : uint { High = 3 };

  template <class T> struct Unit
  {
      T size;
      static const Unit kOne;
      static const int kUnused = T::missing;
      template <class U> struct Inner;
  };
  template <class T> const Unit<T> Unit<T>::kOne = {1};
  template <class T> template <class U> struct Unit<T>::Inner { static const int kBytes; };
  template <class T> template <class U> const int Unit<T>::Inner<U>::kBytes = sizeof(T) + sizeof(U);

  [numthreads(1, 1, 1)]
  void main()
  {
      EQUAL(float3(Rule<2>::weights[LIVE(1)], Rule<3>::weights[LIVE(2)], Rule<4, int>::weights[LIVE(1)]), float3(4, 7, 9));
      Rule<2> two;
      Rule<3> three;
      Rule<4, int> four;
      EQUAL(float3(two.sum(), three.sum(), four.sum()), float3(7, 18, 17));

      Box<float> box = {LIVE(2.5)};
      Box<uint> word = {1};
      EQUAL(int4(Box<float2>::kSize, Box<uint>::kSize, box.tag(), word.tag()), int4(8, 40, 1, 2));
      ++Box<float>::opened;
      EQUAL(int2(Box<float>::opened, Box<uint>::opened), int2(11, 10));
      EQUAL(float3(box.as<int>(), box + 1, Box<uint>::twice(4)), float3(2, 3.5, 9));
      Plain plain = {1};
      EQUAL(plain.plus(0.5), 1.5);

      EQUAL(int4((kSame<int, float>), (kSame<int, int>), kTriangle<4>, times<3>(2)), int4(0, 1, 10, 6));
      __decltype(box.value.xx) pair = 3;
      EQUAL(pair.y + __decltype(word)::kSize + (__decltype(word.value))1.5, 44);
      EXPECT((kSame<__decltype(pair.x + 1), float>));
      Outer<float>::Inner inner = {0.5};
      space::Late late = {1};
      Early early = {2};
      EQUAL(float4(inner.value, late.value, early.value, (uint)Level::High), float4(0.5, 1, 2, 3));
      EQUAL(int2(Unit<int>::kOne.size, Unit<int>::Inner<double>::kBytes), int2(1, 12));
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
