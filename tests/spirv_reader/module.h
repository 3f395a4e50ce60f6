// Modules from SPIR-V assembly. Debian 12's assembler takes what it does not know as raw words, such as `!6023`.
#pragma once

#include <gtest/gtest.h>

#include <spirv-tools/libspirv.hpp>
#include <string>
#include <vector>

#include "wavelane/wavelane.h"

namespace wavelane {

/// Its one buffer is `data`, an array of words whose first is `%first`.
struct Module {
  std::string capabilities;
  std::string debug;  ///< Execution modes, then the source and names.
  std::string declarations;
  std::string code;
  std::string decorations;
  std::string memoryModel = "GLSL450";
  std::string groupSize = "2 1 1";
  std::string interface;
  spv_target_env version = SPV_ENV_UNIVERSAL_1_3;
  std::string addressing = "Logical";
  std::string functions;

  std::string bytes() const {
    const std::string text = "OpCapability Shader\n" + capabilities + "\nOpMemoryModel " + addressing + " " +
                             memoryModel + "\nOpEntryPoint GLCompute %main \"main\" " + interface +
                             "\nOpExecutionMode %main LocalSize " + groupSize + "\n" + debug + R"(
      OpName %data "data"
      OpName %Block "Block"
      )" + decorations + R"(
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
      )" + declarations + functions +
                             R"(
      %main = OpFunction %void None %Function
      %entry = OpLabel
      %first = OpAccessChain %Pointer %data %0 %0
      )" + code + "\nOpReturn\nOpFunctionEnd";
    std::vector<uint32_t> words;
    EXPECT_TRUE(spvtools::SpirvTools(version).Assemble(text, &words));
    return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
  }
};

inline Program load(const std::string& bytes, const CompileOptions& options = {}) {
  Program program = Program::fromSource(bytes, options, "test.spv");
  program.reflect();
  return program;
}

/// The words of `data` after the dispatch.
inline std::vector<uint32_t> run(const Device& device, const Program& program, const std::vector<uint32_t>& data,
                                 uint32_t groups = 1) {
  const Buffer buffer(device, data);
  Kernel(device, program).bind("data", buffer).dispatch({groups, 1, 1});
  return buffer.read<uint32_t>();
}

/// The module that `compile` writes, as text.
inline std::string recompiled(const Module& module) {
  std::string text;
  EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6)
                  .Disassemble(load(module.bytes()).spirv(), &text, SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES));
  return text;
}

/// The program that `compile` writes.
inline Program roundTrip(const Program& program) {
  const std::vector<uint32_t> words = program.spirv();
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  tools.SetMessageConsumer([](auto, const char*, const auto&, const char* message) { ADD_FAILURE() << message; });
  EXPECT_TRUE(tools.Validate(words));
  return load({reinterpret_cast<const char*>(words.data()), 4 * words.size()});
}

inline const char* const kDevices[] = {"cpu", "check", "gpu"};

}  // namespace wavelane
