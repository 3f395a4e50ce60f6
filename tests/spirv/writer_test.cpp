#include "back/spirv/writer.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <spirv-tools/libspirv.hpp>

#include "job/plan.h"

namespace wavelane::spirv {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Fails unless it is valid for Vulkan 1.2 with no relaxed layout of any kind.
std::string validText(const std::vector<uint32_t>& words) {
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  std::string problems;
  tools.SetMessageConsumer([&](auto, auto, const auto&, const char* message) { problems += message; });
  EXPECT_TRUE(tools.Validate(words)) << problems;
  std::string text;
  tools.Disassemble(words, &text);
  return text;
}

std::string compile(const std::string& declarations, const std::string& body, bool lines = false) {
  const std::string source = declarations + "\n[numthreads(64, 1, 1)]\n" +
                             "void main(uint i : SV_GroupIndex, uint3 id : SV_DispatchThreadID) {\n" + body + "\n}";
  SCOPED_TRACE(source);
  return validText(Program::fromSource(source, {.profile = "cs_6_6", .enable16BitTypes = true}).spirv({}, lines));
}

bool isBeyondSpirv(const std::string& jobPath) {
  std::ifstream file(jobPath);
  return std::string(std::istreambuf_iterator<char>(file), {}).find("\n# not as SPIR-V: ") != std::string::npos;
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

TEST(Writer, LinesAreOptional) {
  EXPECT_THAT(compile("RWBuffer<uint> o;", "o[i] = 1;", true), ContainsRegex("OpLine %[0-9]+ 4 "));
  EXPECT_THAT(compile("RWBuffer<uint> o;", "o[i] = 1;"), Not(HasSubstr("OpLine")));
}

TEST(Writer, BindingsAreAssignedAsDxcDoes) {
  const Program program = Program::fromSource(R"(
    AppendStructuredBuffer<uint> loose;
    Texture2D<uint> first : register(t0);
    RWBuffer<uint> shifted : register(u2);
    RWBuffer<uint> spaced : register(u2, space1);
    [[vk::binding(2)]] Buffer<uint> chosen : register(t9);
    Buffer<uint> last;
    [numthreads(1, 1, 1)] void main() { loose.Append(1); })");
  std::vector<std::tuple<uint32_t, uint32_t, std::optional<uint32_t>>> found;
  for (const Binding& one : assignBindings(program.reflect(), {{'u', 100, 0}}))
    found.emplace_back(one.set, one.binding, one.counter);
  const decltype(found) expected = {{0, 1, 3}, {0, 0, {}}, {0, 102, {}}, {1, 2, {}}, {0, 2, {}}, {0, 4, {}}};
  EXPECT_EQ(found, expected);
}

}  // namespace
}  // namespace wavelane::spirv
