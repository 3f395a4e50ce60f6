#include "back/spirv/writer.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "back/spirv/lower/lowering.h"
#include "job/plan.h"
#include "runtime/state.h"
#include "spirv/validated.h"

namespace wavelane::spirv {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Program programOf(const std::string& declarations, const std::string& body) {
  const std::string source = declarations + "\n[numthreads(64, 1, 1)]\n" +
                             "void main(uint i : SV_GroupIndex, uint3 id : SV_DispatchThreadID) {\n" + body + "\n}";
  return Program::fromSource(source, {.profile = "cs_6_6", .enable16BitTypes = true});
}

std::string compile(const std::string& declarations, const std::string& body, bool lines = false) {
  SCOPED_TRACE(body);
  return validText(programOf(declarations, body).spirv({}, lines));
}

TEST(Writer, EveryJobsShadersAreValid) {
  size_t modules = 0;
  for (const char* folder : {"tests/jobs", "tests/cases", "bench", "examples"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      if (file.path().extension() != ".yaml") continue;
      SCOPED_TRACE(file.path());
      for (const job::Shader& shader : job::readJob(file.path()).shaders) {
        const Program program = job::compile(shader);
        if (isBeyondSpirv(file.path())) {
          EXPECT_THAT([&] { program.spirv(); }, testing::ThrowsMessage<CompileError>(HasSubstr("in SPIR-V, ")));
          continue;
        }
        for (const std::string& entry : program.entryPoints()) validText(program.spirv(entry, ++modules % 2 == 0));
      }
    }
  }
  EXPECT_GT(modules, 70U);
}

TEST(Writer, ATightStructKeepsItsStrideOffsetsAndNames) {
  const std::string text = compile("struct Item { float3 position; float2 uv; }; RWStructuredBuffer<Item> gItems;",
                                   "gItems[i].uv = gItems[i].position.xy;");
  EXPECT_THAT(text, HasSubstr("OpDecorate %_runtimearr_Item ArrayStride 20"));
  EXPECT_THAT(text, HasSubstr("OpMemberName %Item 1 \"uv\""));
  EXPECT_THAT(text, HasSubstr("OpMemberDecorate %Item 1 Offset 12"));
  EXPECT_THAT(text, HasSubstr("OpName %gItems \"gItems\""));
  EXPECT_THAT(text, Not(HasSubstr("view")));
}

TEST(Writer, AConstantInTheTailOfARowKeepsItsOffset) {
  const std::string text = compile("cbuffer C { float weights[3]; float2 tail; }; RWStructuredBuffer<float> o;",
                                   "o[i] = weights[0] + weights[2] + tail.y;");
  EXPECT_THAT(text, HasSubstr("OpMemberName %type_C 2 \"tail\""));
  EXPECT_THAT(text, HasSubstr("OpMemberDecorate %type_C 2 Offset 36"));
}

TEST(Writer, EveryPairOfMembersMakesAValidLayout) {
  const std::vector<std::string> types = {
      "float", "half3", "double3", "bool2", "float3", "Inner", "float3x3", "row_major float3x3", "int2x3", "float1x3"};
  for (const std::string& first : types) {
    std::string declarations = "struct Inner { float2 a; half b[2]; }; RWByteAddressBuffer o;";
    std::string body;
    for (const std::string& second : types) {
      const std::string n = std::to_string(body.size());
      declarations += "struct S" + n + " { " + first + " a[2]; " + second + " b; " + first + " c; uint d; };" +
                      "ConstantBuffer<S" + n + "> c" + n + "; RWStructuredBuffer<S" + n + "> s" + n + ";";
      body +=
          "s" + n + "[i].a[i] = c" + n + ".a[id.y]; s" + n + "[i].b = c" + n + ".b; s" + n + "[0].d = c" + n + ".d;";
    }
    EXPECT_THAT(compile(declarations, body), HasSubstr("\"d\""));
  }
}

TEST(Writer, PushConstantsHaveOneVariableAndNoBinding) {
  for (const char* index : {"1", "i"}) {
    const std::string text =
        compile("struct P { float3 a; half h[2]; float b[4]; }; [[vk::push_constant]] P p; RWBuffer<float> o;",
                std::string("o[i] = p.a.z + p.b[") + index + "] + p.h[" + index + "];");
    EXPECT_THAT(text, ContainsRegex("%p = OpVariable [^ ]+ PushConstant"));
    EXPECT_THAT(text, Not(HasSubstr("OpDecorate %p Binding")));
  }
}

TEST(Writer, OnlyIndicesThatMayBeOutOfRangeAreChecked) {
  const auto checks = [](const std::string& access) {
    const std::string text = compile("groupshared uint s[64]; uint n; RWBuffer<uint> o;", access + " o[0] = s[1];");
    return testing::Matches(ContainsRegex("OpULessThan %bool [^ ]+ %uint_64"))(text);
  };
  EXPECT_FALSE(checks("s[i] = 1; s[i ^ 7] = 2; s[n & 63] = 3; s[i / 2 + 32] = 4;"));
  EXPECT_FALSE(checks("if (i >= 5) s[i - 5] = 1; if (n < 32) s[n + 32] = 2;"));
  EXPECT_FALSE(checks("[loop] for (int k = 0; k < int(i); ++k) s[k] = 1;"));
  for (const char* access : {"s[i + 1] = 1;", "s[i - 1] = 1;", "s[n] = 1;", "if (int(n) < 32) s[n] = 1;",
                             "if (i >= 4) s[i - 5] = 1;", "[loop] for (int k = -1; k < int(i); ++k) s[k] = 1;"}) {
    EXPECT_TRUE(checks(access)) << access;
  }
}

TEST(Writer, OnlyVariablesThatMayBeReadUnsetAreCleared) {
  const auto clears = [](const std::string& body) {
    const Program program = programOf(
        "groupshared uint s[64]; uint n; RWBuffer<uint> o;\n"
        "#define SYNC GroupMemoryBarrierWithGroupSync();\n#define READ SYNC o[i] += s[n];",
        body);
    ir::Kernel kernel = program.state()->entry({}).kernel.clone();
    optimize(kernel);
    const size_t before = kernel.body().size();
    zeroVariables(kernel);
    return kernel.body().size() != before;
  };
  for (const char* body : {"s[63 - i] = n; READ", "if (i < 32) { s[2 * i] = 1; s[2 * i + 1] = 2; } READ",
                           "if (n == 0) return; s[i] = n; READ", "for (uint k = 0; k < n; ++k) { s[i] = k; READ SYNC }",
                           "if (id.x < n) { uint a[6] = {i, 2, 3, 4, 5, 6}; o[i] = a[n]; }"}) {
    EXPECT_FALSE(clears(body)) << body;
  }
  for (const char* body :
       {"s[i / 2] = n; READ", "s[i] = n; o[i] = s[n];", "if (i < n) s[i] = 1; READ", "if (i != 5) s[i] = 1; READ",
        "if (id.x >= n) return; s[i] = n; READ", "for (uint k = 0; k < n; ++k) { s[i] = k; SYNC } READ",
        "for (uint k = i; k < n; ++k) { s[i] = k; READ }", "s[i + n] = 1; READ", "InterlockedAdd(s[i], 1); READ",
        "uint a[6]; a[0] = i; o[i] = a[n];", "uint a[6]; if (n) for (int k = 0; k < 6; ++k) a[k] = i; o[i] = a[n];"}) {
    EXPECT_TRUE(clears(body)) << body;
  }
}

TEST(Writer, OffsetsThatVaryBecomeASampleForEachValue) {
  const std::string text =
      compile("Texture2D t; SamplerState s; RWBuffer<float4> o;", "o[i] = t.SampleLevel(s, 0, 0, id.xy);");
  for (const char* offset : {"%int_n8 %int_n8", "%int_n8 %int_7", "%int_7 %int_0"})
    EXPECT_THAT(text, HasSubstr(offset));
}

TEST(Writer, AFenceMakesWhatIsReadAndWrittenCoherent) {
  const std::string buffers = "RWStructuredBuffer<uint> both, o;";
  const std::string text = compile(buffers, "both[i] = i; DeviceMemoryBarrierWithGroupSync(); o[i] = both[i ^ 1];");
  EXPECT_THAT(text, HasSubstr("%both Coherent"));
  EXPECT_THAT(text, Not(HasSubstr("%o Coherent")));
  EXPECT_THAT(compile(buffers, "both[i] += i; GroupMemoryBarrierWithGroupSync();"), Not(HasSubstr("Coherent")));
}

TEST(Writer, WhatPassesALimitOfSpirvIsRefused) {
  const auto repeated = [](int count, const auto& part) {
    std::string text;
    for (int k = 0; k < count; ++k) text += part(std::to_string(k));
    return text;
  };
  const auto nest = [&](const std::string& inner) {
    return repeated(230, [](auto) { return "[branch] if (o[n++]) {"; }) + inner + std::string(230, '}');
  };
  const std::string functions = "static uint n; void a() {" + nest("o[0] = 1;") + "} void b() {" + nest("a();") +
                                "} void c() {" + nest("b();") + "} void d() {" + nest("c();") + "}";
  const std::tuple<std::string, std::string, const char*> kShaders[] = {
      {functions, nest("d();"), "nest more than 1024 deep"},
      {"Texture2D t; SamplerState s;", "o[i] = t.SampleLevel(s, 0, 0, int2(8, 0)).x;", "from -8 to 7"},
      {"Texture3D t; SamplerState s;",
       repeated(9, [](auto k) { return "o[" + k + "] = t.SampleLevel(s, " + k + ", 0, id).x;"; }), "passes 32,768"}};
  for (const auto& [declarations, body, message] : kShaders) {
    const Program program = programOf("RWStructuredBuffer<uint> o;" + declarations, body);
    EXPECT_THAT([&] { program.spirv(); }, testing::ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

TEST(Writer, LinesAreOptional) {
  EXPECT_THAT(compile("RWBuffer<uint> o;", "o[i] = 1;", true), ContainsRegex("OpLine %[0-9]+ 4 "));
  EXPECT_THAT(compile("RWBuffer<uint> o;", "o[i] = 1;"), Not(HasSubstr("OpLine")));
}

TEST(Writer, NoConstantArrayIsLong) {
  const auto arraysFor = [](const char* qualifier, int range, const char* change) {
    std::string values;
    for (int k = 0; k < 4096; ++k) values += std::to_string(k * 7919 % range - 1) + ",";
    const std::string text = compile("RWBuffer<int> o; " + std::string(qualifier) + " int t[] = {" + values + "};",
                                     std::string(change) + "o[i] = t[o[i]];");
    EXPECT_THAT(text, Not(HasSubstr("OpConstantComposite %_arr_uint_uint_4096")));
    EXPECT_THAT(text, Not(HasSubstr("%uint_4095\n")));
    return text;
  };
  // Thirteen values take four bits each.
  EXPECT_THAT(arraysFor("static const", 13, ""), HasSubstr("OpConstantComposite %_arr_uint_uint_512"));
  EXPECT_THAT(arraysFor("static const", 1 << 20, ""), HasSubstr("OpConstantComposite %_arr_uint_uint_128"));
  EXPECT_THAT(arraysFor("static", 1 << 20, "t[i] = 1;"), HasSubstr("DontUnroll"));
  EXPECT_THAT(
      compile("RWBuffer<int> o;", "int a[2048]; [unroll] for (int k = 0; k < 2048; ++k) a[k] = i * k; o[i] = a[i];"),
      ContainsRegex("OpLoopMerge [^ ]+ [^ ]+ None"));
}

}  // namespace
}  // namespace wavelane::spirv
