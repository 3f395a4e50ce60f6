# Function and struct templates, with deduction and specialisation.
flags: [-HV, "2021"]
source: |
  #include "expect.hlsli"
  template <typename T> T twice(T x) { return x + x; }
  template <> bool twice<bool>(bool x) { return !x; }
  template <typename T, int N> T last(vector<T, N> v) { return v[N - 1]; }
  template <typename T> int rank(T) { return 0; }
  template <typename T, int N> int rank(vector<T, N>) { return 1; }
  template <typename T, int R, int C> int rank(matrix<T, R, C>) { return 2; }
  template <typename T, uint N> T sum(T items[N]) { T all_ = 0; for (uint i = 0; i < N; ++i) all_ += items[i]; return all_; }
  template <typename To, typename From> To as(From x) { return (To)x; }
  template <typename T> T first(StructuredBuffer<T> buffer) { return buffer[0]; }
  template <typename T> int optional(T x = 0) { return sizeof(T); }
  int early(struct Late late);
  struct Late { int a, b; };
  int early(Late late) { return optional(late); }
  template <typename T> T promised(T x);
  int usesPromise() { return promised(4); }
  template <typename T> T promised(T x) { return -x; }

  template <typename T> static const T kThird = T(4) / 3;
  template <uint N> struct Factorial { static const uint value = N * Factorial<N - 1>::value; };
  template <> struct Factorial<0> { static const uint value = 1; };
  template <typename T> struct Width { static const int value = 1; };
  template <typename T, int N> struct Width<vector<T, N> > { static const int value = N; };
  template <bool B, typename T> struct EnableIf {};
  template <typename T> struct EnableIf<true, T> { using type = T; };
  template <typename T> typename EnableIf<Width<T>::value == 1, int>::type shape(T) { return 10; }
  template <typename T> typename EnableIf<(Width<T>::value > 1), int>::type shape(T) { return 20; }

  template <typename T, int N = 2>
  struct Stack
  {
      T items[N];
      int size;
      void push(T item) { items[size++] = item; }
      T pop();
      template <typename U> U topAs() { return (U)items[size - 1]; }
      void neverCalled() { T::missing(); }
  };
  template <typename T, int N> T Stack<T, N>::pop() { return items[--size]; }
  template <typename T> using Pair = Stack<T, 2>;
  template <typename T, int N> int capacity(Stack<T, N>) { return N; }

  StructuredBuffer<int> Numbers;
  [numthreads(1, 1, 1)]
  void main()
  {
      EQUAL(float4(twice(LIVE(2)), twice(0.25), twice<int>(1.5), twice(true)), float4(4, 0.5, 2, 0));
      EQUAL(last(int3(1, 2, 3)), 3);
      EQUAL(int3(rank(1.0), rank(float2(0, 0)), rank((int2x2)0)), int3(0, 1, 2));
      EQUAL(int2(optional<int>(), early((Late)0)), int2(4, 8));
      NEAR(kThird<int> + kThird<float>, 2.333333);
      float values[3] = {1, 2, 4};
      EQUAL(float4(sum(values), as<int>(2.5), first(Numbers), usesPromise()), float4(7, 2, 4, -4));
      EQUAL(int3(Factorial<5>::value, Width<float3>::value, Width<int>::value), int3(120, 3, 1));
      EQUAL(int2(shape(1), shape(int2(1, 1))), int2(10, 20));

      Pair<float> stack = (Stack<float>)0;
      stack.push(LIVE(1.5));
      stack.push(2.5);
      EQUAL(stack.topAs<int>(), 2);
      EQUAL(stack.pop(), 2.5);
      Stack<Stack<int>, 3> nested = (Stack<Stack<int>, 3>)0;
      EQUAL(int3(stack.size, capacity(nested), sizeof(Stack<Stack<int>>)), int3(1, 3, 28));
      FINISH;
  }
resources:
  Report: {count: 8}
  Numbers: {data: [4, 5]}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
