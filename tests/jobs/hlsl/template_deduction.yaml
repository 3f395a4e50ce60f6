# Deduction goes by what a name means, and the more specialised template wins.
flags: [-HV, "2021"]
source: |
  #include "expect.hlsli"
  template <class T> using Triple = vector<T, 3>;
  template <class T> T middle(Triple<T> v) { return v.y; }

  namespace a { template <class T> struct Tag { T value; }; }
  namespace b { template <class T> struct Tag { T value; }; }
  template <class T> int home(a::Tag<T>) { return 1; }
  template <class T> int home(b::Tag<T>) { return 2; }
  template <template <class> class Holder, class T> T held(Holder<T> holder) { return holder.value; }

  template <class T, int N> int shape(vector<T, N>) { return 1; }
  template <class T> int shape(vector<T, 2>) { return 2; }
  template <int N> int shape(vector<int, N>, int) { return 3; }

  template <class A, class B> struct Pick { static const int value = 0; };
  template <class A, class B> struct Pick<A[2], B> { static const int value = 1; };
  template <class A> struct Pick<A[2], A> { static const int value = 2; };

  template <class T> int later(T x);
  template <class T> int later(vector<T, 2> x);
  int early() { return 10 * later(1) + later(int2(1, 1)); }
  template <class T> int later(vector<T, 2> x) { return 2; }
  template <class T> int later(T x) { return 1; }

  template <class T> T zero() { return 0; }
  template <> float zero() { return -1; }
  template <class T = int> struct Defaulted { T value; };

  template <class T> struct IsConst { static const int value = 0; };
  template <class T> struct IsConst<const T> { static const int value = 1; };
  template <class T> struct Forward : IsConst<T> {};

  template <bool B> struct EnableIf {};
  template <> struct EnableIf<true> { using type = int; };
  template <class T, typename EnableIf<sizeof(T) == 4>::type = 0> int size(T);
  template <class T, typename EnableIf<sizeof(T) == 8>::type = 0> int size(T) { return 8; }
  template <class U, typename EnableIf<sizeof(U) == 4>::type> int size(U) { return 4; }

  namespace a { int joined(float) { return 2; } }
  int joined(int) { return 3; }
  using a::joined;

  [numthreads(1, 1, 1)]
  void main()
  {
      EQUAL(middle(float3(1, 2.5, 3)), 2.5);
      a::Tag<int> first = {5};
      b::Tag<float> second = {1.5};
      EQUAL(float4(home(first), home(second), held(first), held(second)), float4(1, 2, 5, 1.5));
      EQUAL(int3(shape((float3)0), shape((float2)0), shape((int4)0, 0)), int3(1, 2, 3));
      EQUAL(int3((Pick<int, int>::value), (Pick<int[2], uint>::value), (Pick<int[2], int>::value)), int3(0, 1, 2));
      Defaulted bare = {2.5};
      EQUAL(float4(early(), zero<int>(), zero<float>(), bare.value), float4(12, 0, -1, 2));
      EQUAL(int3(IsConst<int>::value, IsConst<const int>::value, Forward<const int>::value), int3(0, 1, 1));
      EQUAL(int4(size(1u), size(1.0L), joined(1.0f), joined((int)1)), int4(4, 8, 2, 3));
      EXPECT((std::is_same<Triple<int>, int3>::value));
      FINISH;
  }
resources:
  Report: {count: 8}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
