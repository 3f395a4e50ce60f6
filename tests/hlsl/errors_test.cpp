#include "hlsl/compile.h"

namespace wavelane::hlsl {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Case {
  std::string globals;
  std::string body;
  std::string message;
};

void expectErrors(const std::vector<Case>& cases, const CompileOptions& options = {}) {
  for (const auto& [globals, body, message] : cases) {
    EXPECT_THAT(errorsOf(shader(globals, body), options), HasSubstr(message)) << globals << body;
  }
}

std::string repeat(const std::string& text, size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

/// The lines for 1 to `count`, with `@` as the line's number and `~` as the one before.
std::string chain(const std::string& line, int count) {
  std::string text;
  for (int i = 1; i <= count; ++i) {
    for (char c : line + "\n")
      text += c == '@' ? std::to_string(i) : c == '~' ? std::to_string(i - 1) : std::string(1, c);
  }
  return text;
}

TEST(Errors, NameTheCause) {
  expectErrors({
      {"interface I { int f(); }; I chosen;", "chosen.f();", "not known when the shader is compiled"},
      {"interface I { int f(); }; class A : I { int f() { return 1; } };", "A a; I i = a; if (id) i = a; i.f();",
       "not known when the shader is compiled"},
      {"interface I { int f(); }; class A : I {};", "A a; ((I)a).f();", "'A' does not implement 'I::f'"},
      {"", "auto x;", "'auto' needs one value"},
      {"auto f() { return 1; }", "", "only a variable can be 'auto'"},
      {"Texture2D<float> t; SamplerState s;", "t.GatherRaw(s, 0);", "one unsigned integer"},
      {"Texture2D<uint64_t> t; SamplerState s;", "t.GatherRaw(s, 0);", "cannot be sampled"},
      {"static const string kFormat = \"%d %d\";", "printf(kFormat, 1);", "more conversions than"},
      {"template <class T> struct S { static const T k; };", "Out[0] = S<int>::k;",
       "'k' is declared, but never defined"},
      {"template <class T> struct S { static const int k = T::k; };", "S<int>::k;", "'int' has no members"},
      {"void TraceRay(int a) {} void f() { TraceRay(1, 2); }", "f();", "not available in a compute shader"},
      {"#if 1", "", "has no #endif"},
      {"#if 1 +\n#endif", "", "lacks a value"},
      {"#defien A", "", "did you mean 'define'"},
      {"#line 40 \"made.src\"\n\nint x = y;", "",
       "made.src:41:9: error: undeclared name 'y' [undeclared-name]\nint x = y;"},
      {"#line forty", "", "#line needs a line's number"},
      {"#error not this way", "", "#error not this way"},
      {"#include \"none.h\"", "", "cannot find the include file \"none.h\""},
      {"#define F(a, b) a\nF(1)", "", "takes 2 arguments, not 1"},
      {"/* open", "", "never closed"},
      {"", "int a = 1\nint b;", "expected ';' after '1'"},
      {"", "int a = 1\xEF\xBC\x9B", "stray '\xEF\xBC\x9B'"},
      {"", "int a = 09;", "'09' is not a valid number"},
      {"", "flaot3 a;", "unknown type 'flaot3'; did you mean 'float3'?"},
      {"static int total;", "totl = 1;", "did you mean 'total'?"},
      {"", "saturat(1);", "did you mean 'saturate'?"},
      {"struct S { int count; };", "S s; s.cuont;", "did you mean 'count'?"},
      {"Texture2D T;", "T.SampleLvel(0);", "did you mean 'SampleLevel'?"},
      {"", "int a; int a;", "'a' is already declared"},
      {"void f() {} void f() {}", "", "'f' is already defined"},
      {"", "float3 v = float2(1, 2);", "cannot convert 'float2' to 'float3'"},
      {"", "float3 v = float3(1, 2);", "needs 3 values, but 2 are given"},
      {"", "float2 v = 0; v.z;", "'float2' has no components 'z'"},
      {"", "float2 v; v.xx = 1;", "repeats a component"},
      {"", "1.5 & 1;", "'&' cannot be applied to 'float' and 'int'"},
      {"float Gain;", "Gain = 1;", "cannot assign to 'Gain'"},
      {"StructuredBuffer<int> In;", "In[0] = 1;", "use its RW form"},
      {"void f(out int x) {}", "f(1);", "it is a value"},
      {"void f(int, float) {} void f(float, int) {}", "f(1, 1);", "ambiguous"},
      {"", "dot(1);", "no overload of 'dot' takes (int)"},
      {"const int N = 4; static int a[N];", "", "is set by the application"},
      {"", "break;", "outside a loop or a switch"},
      {"", "switch (id) { case 1: case 1: break; }", "already has case 1"},
      {"int f() { return; }", "", "must return a 'int'"},
      {"int f(int x) { return f(x); }", "f(id);", "HLSL has no recursion"},
      {"int f();", "f();", "never defined"},
      {"", "uint x = 0; InterlockedAdd(x, 1);", "needs groupshared memory"},
      {"", "Texture2D t; Out[0] = t[id.xx].x;", "never assigned"},
      {"", "Out.IncrementCounter(); Out.DecrementCounter();", "both increment and decrement the counter of 'Out'"},
      {"Texture2D<float4x4> T;", "", "up to 16 bytes"},
      {"cbuffer C { float3 v : packoffset(c0.z); }", "", "straddle"},
      {"cbuffer C { float4 rows[4097]; }", "Out[0] = rows[id].x;", "Direct3D allows 65536"},
      {"groupshared float tile[8193];", "tile[id] = 0;", "'tile', the group's memory is 32772 bytes"},
      {"[numthreads(32, 33, 1)] void wide() {}", "", "past the limit of 1024 threads"},
      {"[numthreads(1, 1, 65)] void deep() {}", "", "past the limit of 64 along z"},
      {"[numthreads(1, 1, 1)] void f(uint i : SV_GroupThreadIndex) {}", "", "no input 'SV_GroupThreadIndex'"},
      {"[numthreads(1, 1, 1)] [WaveSize(12)] void f() {}", "", "power of two"},
      {"vk::SampledTexture2D<float> T;", "T.SampleLevel(0, 0); T.GatherCmp(0, 0);",
       "both with and without a comparison"},
      {"", "clip(1);", "not available in a compute shader"},
      {"", "ddx(1.0);", "needs quads"},
      {"", "RayQuery<RAY_FLAG_NONE> q; q.Proceed();", "ray queries"},
      {"", "printf(\"%d %d\", 1);", "more conversions than"},
      {"static_assert(sizeof(int) == 2, \"too wide\");", "", "static assertion failed: too wide"},
      {"template <typename T> <>::1();", "", "a function's name"},
      {"template <typename T> T f(T x) { return x.y; }", "f(1);", "in the template that is used here"},
      {"float4 PS() : SV_Target { return missing; }", "", "undeclared name 'missing'"},
  });
}

TEST(Errors, RefuseWhatHidesAMistake) {
  const std::vector<Case> everywhere = {
      {"cbuffer C { float4 a[2] : packoffset(c1); float b : packoffset(c2); }", "Out[0] = b;",
       "'b' overlaps 'a' at byte 32"},
      {"float a : packoffset(c1);", "", "only a variable in a cbuffer"},
      {"cbuffer C { float2 a : packoffset(c0.xz); }", "", "one component"},
      {"RWBuffer<int> B : register(t3);", "B[0] = 1;", "such as u3, not t3"},
      {"static const int N = 2;", "int a[N] = {1, 2}; Out[0] = a[N];", "index 2 is outside 'int[2]'"},
      {"", "int3 v = id; Out[0] = v[-1];", "index -1 is outside 'int3'"},
      {"int f(int x) { return 1; } int f(uint x) { return 2; }", "f(3);", "ambiguous"},
      {"int f(int x) { return 1; } int f(float x) { return 2; }", "f(true);", "ambiguous"},
      {"int f(int2 x) { return 1; } int f(int3 x) { return 2; }", "f((int4)0);", "ambiguous"},
      {"", "if (id.xx) {}", "use any() or all()"},
      {"int f(int x) { x += 1; }", "Out[0] = f(id);", "'f' never returns a value"},
      {"void f(int x) { int x = 1; }", "", "'x' is already declared"},
      {"void f(int a = 1, int b) {}", "", "'b' needs a default"},
      {"void f(out float x) { x = 1; }", "float4 v; f(v);", "choose its components"},
      {"row_major float4 v;", "", "only a matrix"},
      {"typedef row_major float2x2 M; column_major M m;", "", "already row_major"},
      {"static uniform float a;", "", "both 'static' and 'uniform'"},
      {"RWTexture2D<unorm uint4> T;", "", "only floats"},
      {"", "[loop] [unroll] for (;;) {}", "both [loop] and [unroll]"},
      {"", "int a[2] = {1, 2}; float b[2] = a;", "without a cast"},
      {"", "max((float2x2)0, (float4)0);", "no overload of 'max'"},
      {"", "float4 v = 0; (int2)v = 1;", "it is a value"},
      {"", "switch (id) { case 0: if (id) { case 1: break; } }", "not inside an 'if' or a loop"},
      {"template <class A, class B> struct S {}; template <class A> struct S<A, int> {};"
       "template <class B> struct S<int, B> {};",
       "S<int, int> s;", "more than one specialisation"},
      {"template <class T> struct S {}; static S<int> s; template <> struct S<int> {};", "", "already in use"},
  };
  for (const char* profile : {"", "cs_5_0", "cs_6_0"}) expectErrors(everywhere, {.profile = profile});

  const Case sharedRegister = {"Buffer<int> A[2] : register(t0), B : register(t1);", "Out[0] = A[0][0] + B[0];",
                               "'B' overlaps 'A' at register t1"};
  expectErrors({sharedRegister}, {.profile = "cs_6_0"});
  EXPECT_EQ(errorsOf(shader(sharedRegister.globals, sharedRegister.body)), "");

  const std::vector<Case> onlyFxc = {
      {"", "switch (id) { case 0: Out[0] = 1; case 1: Out[1] = 1; break; }", "needs a 'break'"},
      {"", "Out[0] = 1 / 0;", "by zero"},
      {"float a : register(c1), b : register(c1);", "Out[0] = a + b;", "'b' overlaps 'a'"},
      {"cbuffer C { float a : packoffset(c1); float b; }", "Out[0] = b;", "'b' needs a packoffset"},
      {"float4 rows[2];", "Out[0] = rows[id + 2].x + rows[1 + 1].x;", "index 2 is outside"},
  };
  expectErrors(onlyFxc, {.profile = "cs_5_0"});
  for (const Case& each : onlyFxc) EXPECT_EQ(errorsOf(shader(each.globals, each.body), {.profile = "cs_6_0"}), "");
}

TEST(Errors, OfBufferPointers) {
  const std::string types = "struct A { int a; }; struct B : A {}; vk::BufferPointer<A, 8> p;";
  expectErrors({
      {types, "p.a;", "has no member 'a'"},
      {types, "p + 1;", "cannot be applied"},
      {types, "vk::BufferPointer<B, 8> q = p;", "without a cast"},
      {types, "vk::static_pointer_cast<B>(p);", "'B' is not a base of 'A'"},
      {types, "vk::reinterpret_pointer_cast<B, 16>(p);", "cannot raise a pointer's alignment"},
      {types, "vk::reinterpret_pointer_cast<B>(1);", "takes one vk::BufferPointer"},
      {"struct S;", "vk::BufferPointer<S>(0).Get();", "'S' is not yet defined"},
      {"", "vk::BufferPointer<Texture2D>(0).Get();", "a buffer cannot hold"},
      {"", "vk::BufferPointer<int, 12>(0).Get();", "power of two, not 12"},
      {"", "vk::RawBufferLoad(0, -16);", "power of two, not -16"},
      {"", "vk::RawBufferStore(0, 1, id);", "the alignment must be a constant"},
      {"", "vk::RawBufferLoad<int>(0) = 1;", "cannot assign"},
      {"", "int a[vk::RawBufferLoad(0)];", "must be a constant"},
  });
}

TEST(Errors, SpareCodeThatCannotRun) {
  const std::string source = shader("static const int N = 2; static int a[N]; void unused() { a[N] = 1; }",
                                    "if (N > 2) Out[0] = a[2]; Out[1] = N > 2 ? a[2] : 0; Out[2] = N > 2 && a[2];");
  for (const char* profile : {"", "cs_5_0", "cs_6_0"}) EXPECT_EQ(errorsOf(source, {.profile = profile}), "");
}

TEST(Warnings, SayWhatIsPassedOver) {
  const std::vector<Case> cases = {
      {"SamplerState S { AddressU = Warp; };", "", "did you mean 'WRAP'?"},
      {"", "float a {1};", "gives 'a' no value"},
      {"#pragma pack_matrix(rows)", "", "this is ignored"},
      {"Buffer<int> B : register(t0[1]);", "", "the offset after a register is ignored"},
      {"float max(float a, float b) { return a + b; }", "max(1.0f, 2.0f);", "calls the intrinsic 'max'"},
  };
  for (const auto& [globals, body, message] : cases) {
    const std::vector<Diagnostic> warnings = load("a.hlsl", shader(globals, body), {.profile = "cs_6_0"})->warnings();
    ASSERT_FALSE(warnings.empty()) << globals << body;
    EXPECT_THAT(warnings[0].message, HasSubstr(message));
  }
}

TEST(Errors, AreReportedTogetherWithoutTheirConsequences) {
  const std::string errors =
      errorsOf(shader("Unknown u;\nint f( {}", "u.x = 1;\nif (first) { Out[0] = 1; } else {}\nint a = second;\na++;"));
  for (const char* wanted : {"'Unknown'", ":2:", "'first'", "'second'"}) EXPECT_THAT(errors, HasSubstr(wanted));
  EXPECT_THAT(errors, Not(HasSubstr("'u'")));
  EXPECT_THAT(errors, Not(HasSubstr("'a'")));
}

TEST(Warnings, DoNotStopCompiling) {
  const std::string source =
      shader("int f(int x) { if (x > 0) return 1; } int g(int x) { if (x > 0) return 1; else return 2; }",
             "int a[2]; if (false) a[2] = id.xx; Out[0] = f(id);");
  std::vector<std::string> messages;
  for (const Diagnostic& warning : load("a.hlsl", source, {})->warnings()) messages.push_back(warning.message);
  EXPECT_THAT(messages, testing::ElementsAre("'f' can end without returning a value", "index 2 is outside 'int[2]'",
                                             "'uint2' is truncated to 'int'"));
  EXPECT_EQ(errorsOf(source), "");
}

TEST(Dialects, NeedAFlagOnlyWhereTheyDisagree) {
  const std::vector<Case> ambiguous = {
      {"", "int n = 0; if (id > 0 && n++ > 0) Out[0] = n;", "'&&' skips this side effect"},
      {"static int n; int next() { return n++; }", "Out[0] = id > 0 ? next() : 0;", "'?:' skips this side effect"},
      {"", "int i = 5; for (int i = 0; i < 2; ++i) {} Out[0] = i;", "choose with -T cs_5_0"},
  };
  expectErrors(ambiguous);
  for (const Case& each : ambiguous) {
    EXPECT_EQ(errorsOf(shader(each.globals, each.body), {.profile = "cs_5_0"}), "");
    EXPECT_EQ(errorsOf(shader(each.globals, each.body), {.profile = "cs_6_0"}), "");
    EXPECT_EQ(errorsOf(shader(each.globals, each.body), {}, "a.fx"), "");
  }
  EXPECT_EQ(errorsOf(shader("int pure(int x) { int y = x; y++; return y; }",
                            "for (int i = 0; i < 2; ++i) {} for (int i = 0; i < 3; ++i) {} Out[i] = id && pure(id);")),
            "");
  expectErrors({{"", "bool2 b = true; b && b;", "use and()"},
                {"", "for (int i = 0; i < 2; ++i) {} i;", "undeclared name 'i'"},
                {"struct A { int x; }; struct B { int x; };", "A a; B b = a;", "without a cast"}},
               {.hlslVersion = 2021});
  expectErrors({{"Texture2D T; SamplerState S;", "Out[0] = T.Sample(S, 0).x;", "use SampleLevel"}},
               {.profile = "cs_5_0"});
  expectErrors({{"", "", "not a compute profile"}}, {.profile = "ps_5_0"});
}

TEST(OtherStages, AreCheckedAndLeftAlone) {
  const std::string source = R"hlsl(
    struct V { float4 position : SV_Position; nointerpolation centroid float2 uv : TEXCOORD0; };
    Texture2DMSArray<float, 4> Samples;
    RaytracingAccelerationStructure Scene;
    GlobalRootSignature Root = { "UAV(u0)" };
    sampler2D Old;
    static const uint kFlags = RAY_FLAG_FORCE_OPAQUE;
    float4 PS(V v) : SV_Target { clip(v.uv); if (v.uv.x > 1) discard; return tex2D(Old, v.uv); }
    [maxvertexcount(3)] void GS(triangle V v[3], inout TriangleStream<V> s) { s.Append(v[0]); s.RestartStrip(); }
    V HS(InputPatch<V, 3> patch, uint i : SV_OutputControlPointID) { return patch[i]; }
    void trace(RayDesc ray) { RayQuery<kFlags> q; q.TraceRayInline(Scene, 0, 1, ray); }
    [numthreads(1, 1, 1)] void AS() { DispatchMesh(1, 1, 1, 0); }
    [numthreads(1, 1, 1)] [outputtopology("line")] void MS(out indices uint2 lines[1]) { SetMeshOutputCounts(0, 0); }
    [numthreads(1, 1, 1)] bool helper() { float sample = 1, indices[2] = {1, 2}, linear = 3; return sample < linear; }
    [RootSignature("RootFlags(0), " \
                   "UAV(u0)")] [numthreads(1, 1, 1)] void CS() {})hlsl";
  EXPECT_THAT(load("a.hlsl", source, {})->entryPoints(), testing::ElementsAre("CS"));
  EXPECT_EQ(errorsOf(source), "");
}

TEST(Limits, RefuseInsteadOfExhaustingTheMachine) {
  expectErrors({
      {"", "Out[0] = " + repeat("(", 5000) + "1" + repeat(")", 5000) + ";", "nests more than"},
      {"", repeat("{", 5000) + repeat("}", 5000), "nests more than"},
      {"", "Out[0] = " + repeat("- ", 5000) + "id;", "nests more than"},
      {"", "Out[0] = id" + repeat(" + id", 5000) + ";", "chains more than"},
      {"#if " + repeat("(", 5000) + "\n#endif", "", "nests more than"},
      {"#define F(x) x\n" + repeat("F(", 1000) + repeat(")", 1000), "", "nest more than"},
      {"#define M0\n" + chain("#define M@ M~ M~", 40), "M40", "macros expand to more than"},
      {"void f0() {}\n" + chain("void f@() { f~(); }", 3000), "f3000();", "nests more than"},
      {"struct S0 { int a; };\n" + chain("struct S@ { S~ a, b; };", 40), "", "members"},
      {"template <int N> struct T { static const int v = T<N + 1>::v; };", "T<0>::v;", "nests more than"},
      {"static int a[65536][65536];", "", "more than 16777216 scalars"},
      {"", "int a[1000000]; a[id] = 1;", "more than the 262144 scalars"},
      {"int f0(int x) { return x; }\n" + chain("int f@(int x) { return f~(2 * x) + f~(2 * x + 1); }", 30),
       "int a[f30(1)];", "operations"},
      {"struct Big { int a[900000]; };", repeat("Out[0] = (int)(Big)0;", 20), "operations"},
      {"struct S0 {};\n" + chain("struct S@ : S~ {};", 600), "", "more than 512 bases"},
      {"struct S0 { int a; };\n" + chain("struct S@ { S~ a, b; };", 14) + chain("StructuredBuffer<S14> b@;", 40), "",
       "more than 1048576 members"},
      {"void f(" + repeat("int, ", 512) + "int);", "", "more than 512 parameters"},
      {chain("enum E@ { e@ }; void f(E@ e, float x) {}", 1500), chain("f(e@, id);", 1500), "overloads in all"},
  });
  EXPECT_EQ(errorsOf(shader(chain("struct S@ {}; void f(S@ s, float x) {}", 1500), chain("f((S@)0, id);", 1500))), "");
  EXPECT_EQ(
      errorsOf(shader("int f0() { return 1; }\n" + chain("int f@() { return f~() | f~(); }", 40), "int a[f40()];")),
      "");
  EXPECT_EQ(errorsOf(shader("struct Empty {};", "Empty a[9000000][9000000], b[9000000][9000000] = a;")), "");
  EXPECT_EQ(errorsOf(shader("", "if (id == 0) {}" + chain("else if (id == @) Out[0] = @;", 300))), "");
  EXPECT_EQ(errorsOf(shader("", "switch (id) {" + chain("case @: Out[0] = @; break;", 3000) + "}")), "");
}

}  // namespace
}  // namespace wavelane::hlsl
