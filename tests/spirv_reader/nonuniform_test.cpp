#include <gmock/gmock.h>

#include "spirv_reader/module.h"

namespace wavelane {
namespace {

/// Two threads each read their own buffer of an array, through `%pointer`, whose index is `%copy`.
size_t countFindings(const std::string& decorations) {
  const Module module{.capabilities = R"(OpCapability ShaderNonUniform
                        OpCapability StorageBufferArrayNonUniformIndexing
                        OpExtension "SPV_EXT_descriptor_indexing")",
                      .debug = "OpName %many \"many\"",
                      .declarations = R"(%2 = OpConstant %uint 2
                        %Many = OpTypeArray %Block %2
                        %ManyPointer = OpTypePointer StorageBuffer %Many
                        %many = OpVariable %ManyPointer StorageBuffer
                        %Input = OpTypePointer Input %uint
                        %laneInput = OpVariable %Input Input)",
                      .code = R"(%lane = OpLoad %uint %laneInput
                        %copy = OpCopyObject %uint %lane
                        %pointer = OpAccessChain %Pointer %many %copy %0 %0
                        %x = OpLoad %uint %pointer
                        %sum = OpAtomicIAdd %uint %first %1 %0 %x)",
                      .decorations = decorations + R"(
                        OpDecorate %laneInput BuiltIn LocalInvocationIndex
                        OpDecorate %many DescriptorSet 0
                        OpDecorate %many Binding 0)",
                      .interface = "%laneInput"};
  Report report;
  const Device device("check", {.onReport = [&](Report latest) { report = std::move(latest); }});
  const Buffer input(device, 4);
  Kernel(device, load(module.bytes()))
      .bind("2.5", Buffer(device, 4))
      .bind("many[0]", input)
      .bind("many[1]", input)
      .dispatch({1, 1, 1});
  EXPECT_THAT(report.findings, testing::Each(testing::Field(&Finding::kind, FindingKind::NonUniformIndex)));
  return report.findings.size();
}

TEST(SpirvNonUniform, TheCheckerTakesItOnThePointerOrOnTheIndex) {
  EXPECT_EQ(countFindings(""), 1U);
  EXPECT_EQ(countFindings("OpDecorate %pointer NonUniform"), 0U);
  EXPECT_EQ(countFindings("OpDecorate %copy NonUniform"), 0U);
}

}  // namespace
}  // namespace wavelane
