// What glslang does not produce: modules in other compilers' styles, and bad ones.
#include <gmock/gmock.h>

#include <algorithm>
#include <spirv-tools/libspirv.hpp>

#include "wavelane/wavelane.h"

namespace wavelane {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Module {
  std::string capabilities;
  std::string debug;
  std::string declarations;
  std::string code;

  std::string bytes() const {
    const std::string text = "OpCapability Shader\n" + capabilities + R"(
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 2 1 1
      )" + debug + R"(
      OpName %data "data"
      OpName %Block "Block"
      OpDecorate %Words ArrayStride 4
      OpDecorate %Block Block
      OpMemberDecorate %Block 0 Offset 0
      OpDecorate %data DescriptorSet 2
      OpDecorate %data Binding 5
      %void = OpTypeVoid
      %Function = OpTypeFunction %void
      %uint = OpTypeInt 32 0
      %0 = OpConstant %uint 0
      %1 = OpConstant %uint 1
      %Words = OpTypeRuntimeArray %uint
      %Block = OpTypeStruct %Words
      %BlockPointer = OpTypePointer StorageBuffer %Block
      %Pointer = OpTypePointer StorageBuffer %uint
      %data = OpVariable %BlockPointer StorageBuffer
      )" + declarations + R"(
      %main = OpFunction %void None %Function
      %entry = OpLabel
      %first = OpAccessChain %Pointer %data %0 %0
      )" + code + "\nOpReturn\nOpFunctionEnd";
    std::vector<uint32_t> words;
    EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_3).Assemble(text, &words));
    return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
  }
};

Program load(const std::string& bytes, const CompileOptions& options = {}) {
  Program program = Program::fromSource(bytes, options, "test.spv");
  program.reflect();
  return program;
}

TEST(SpirvReader, BindsByAnyNameInEitherByteOrder) {
  std::string bytes =
      Module{.declarations = "%Shared = OpTypePointer Workgroup %uint\n%shared = OpVariable %Shared Workgroup %1",
             .code = "%value = OpLoad %uint %shared\n%old = OpAtomicIAdd %uint %first %1 %0 %value"}
          .bytes();
  const Device device("check");
  const Buffer data(device, 4);
  for (const char* name : {"data", "Block", "2.5"}) {
    Kernel(device, load(bytes)).bind(name, data).dispatch({1, 1, 1});
    for (auto word = bytes.begin(); word != bytes.end(); word += 4) std::reverse(word, word + 4);
  }
  EXPECT_THAT(data.read<uint32_t>(), ElementsAre(6));
}

TEST(SpirvReader, KeepsRegistersOfOneNumberApart) {
  const std::vector<uint32_t> words = Program::fromSource(R"(
    StructuredBuffer<uint> source : register(t0);
    RWStructuredBuffer<uint> target : register(u0);
    [numthreads(1, 1, 1)] void main() { target[0] = source[0] + 1; })")
                                          .spirv();
  const Device device("check");
  const Buffer target(device, 4);
  Kernel kernel(device, load({reinterpret_cast<const char*>(words.data()), 4 * words.size()}));
  kernel.bind("source", Buffer(device, std::vector{6})).bind("target", target).dispatch({1, 1, 1});
  EXPECT_THAT(target.read<uint32_t>(), ElementsAre(7));
}

TEST(SpirvReader, AcceptsASourceLanguageThatTheValidatorDoesNotKnow) {
  EXPECT_THAT(load(Module{.debug = "OpSource !200 1"}.bytes()).entryPoints(), ElementsAre("main"));
}

TEST(SpirvReader, FindingsShowTheSourceLine) {
  const Module module{
      .debug = "%file = OpString \"racy.comp\"\nOpSource GLSL 450 %file \"void main() {\n  data[0] += 1;\n}\"",
      .code = "OpLine %file 2 0\n%old = OpLoad %uint %first\n%new = OpIAdd %uint %old %1\nOpStore %first %new"};
  const Device device("check");
  EXPECT_THAT([&] { Kernel(device, load(module.bytes())).bind("data", Buffer(device, 4)).dispatch({1, 1, 1}); },
              ThrowsMessage<FindingError>(testing::AllOf(HasSubstr("racy.comp:2:3"), HasSubstr("data[0] += 1;"))));
}

TEST(SpirvReader, RefusalsNameTheirCause) {
  const std::string good = Module{}.bytes();
  const std::pair<std::string, const char*> modules[] = {
      {"#version 450", "not a SPIR-V binary"},
      {good.substr(0, good.size() - 1), "cut short"},
      {good.substr(0, good.size() - 12), "cut short"},
      {good.substr(0, good.size() - 8), "test.spv: invalid SPIR-V"},
      {Module{.code = "OpStore %first %first"}.bytes(), "invalid SPIR-V"},
      {Module{"OpCapability Int8", "", "%byte = OpTypeInt 8 0"}.bytes(), "OpTypeInt of 8 bits is not supported"},
      {Module{"OpCapability ShaderClockKHR\nOpExtension \"SPV_KHR_shader_clock\"", "", "%pair = OpTypeVector %uint 2",
              "%now = OpReadClockKHR %pair %1"}
           .bytes(),
       "OpReadClockKHR is not supported"},
      {Module{.code = "%again = OpFunctionCall %void %main"}.bytes(), "test.spv"},
  };
  for (const auto& row : modules)
    EXPECT_THAT([&] { load(row.first); }, ThrowsMessage<CompileError>(HasSubstr(row.second)));
  EXPECT_THAT([&] { load(good, {.specializations = {{"size", "1"}}}); },
              ThrowsMessage<CompileError>(HasSubstr("no specialisation constant 'size'")));
}

}  // namespace
}  // namespace wavelane
