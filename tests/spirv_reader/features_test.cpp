// Execution modes, decorations, capabilities and instructions: honoured, harmless or refused by name, however old the
// installed validator is.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "spirv_reader/module.h"

namespace wavelane {
namespace {

using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Eight threads each store the `%result` that `code` makes of `%thread` in the word `%lane`.
Module perThread(const std::string& capabilities, const std::string& code, const std::string& modes = "") {
  return {.capabilities = "OpCapability GroupNonUniform\n" + capabilities,
          .debug = modes,
          .declarations = R"(%bool = OpTypeBool
            %float = OpTypeFloat 32
            %uint2 = OpTypeVector %uint 2
            %half = OpConstant %float 0.5
            %2 = OpConstant %uint 2
            %4 = OpConstant %uint 4
            %subgroup = OpConstant %uint 3
            %Input = OpTypePointer Input %uint
            %index = OpVariable %Input Input
            %laneId = OpVariable %Input Input
            %size = OpVariable %Input Input)",
          .code = "%thread = OpLoad %uint %index\n%lane = OpLoad %uint %laneId\n" + code +
                  "\n%own = OpAccessChain %Pointer %data %0 %lane\nOpStore %own %result",
          .decorations =
              "OpDecorate %index BuiltIn LocalInvocationIndex\nOpDecorate %laneId BuiltIn SubgroupLocalInvocationId\n"
              "OpDecorate %size BuiltIn SubgroupSize",
          .groupSize = "8 1 1",
          .interface = "%index %laneId %size"};
}

void expectWords(const Module& module, const std::vector<uint32_t>& expected) {
  for (const char* device : kDevices) {
    EXPECT_THAT(run(Device(device), load(module.bytes()), std::vector<uint32_t>(8)), ElementsAreArray(expected))
        << device;
  }
}

/// An instruction that the assembler may not know. Raw words would join the operands of an instruction before them
/// that can have more, so an OpNop goes first.
std::string raw(uint32_t opcode, const std::string& operands) {
  const auto words = static_cast<uint32_t>(std::ranges::count(operands, '%')) + 1;
  return fmt::format("\nOpNop\n!{} {}\n", words << 16 | opcode, operands);
}

TEST(SpirvFeatures, RotatesSubgroupsAndClusters) {
  const std::string rotate = "OpCapability GroupNonUniformRotateKHR\nOpExtension \"SPV_KHR_subgroup_rotate\"";
  expectWords(perThread(rotate, "%result = OpGroupNonUniformRotateKHR %uint %subgroup %thread %1 %4"),
              {1, 2, 3, 0, 5, 6, 7, 4});
  const Module whole = perThread(rotate, "%result = OpGroupNonUniformRotateKHR %uint %subgroup %thread %2");
  EXPECT_THAT(run(Device("cpu", {.waveSize = 8}), load(whole.bytes()), std::vector<uint32_t>(8)),
              ElementsAreArray({2, 3, 4, 5, 6, 7, 0, 1}));
}

TEST(SpirvFeatures, RunsInstructionsThatAreNewerThanTheValidator) {
  const std::string toWord = "%result = OpSelect %uint %vote %1 %0";
  const std::string quads = "OpCapability !5087\nOpExtension \"SPV_KHR_quad_control\"";
  expectWords(perThread(quads, "%is = OpIEqual %bool %thread %4" + raw(5111, "%bool %vote %is") + toWord),
              {0, 0, 0, 0, 1, 1, 1, 1});
  expectWords(perThread(quads, "%is = OpINotEqual %bool %thread %4" + raw(5110, "%bool %vote %is") + toWord),
              {1, 1, 1, 1, 0, 0, 0, 0});
  expectWords(
      perThread("OpCapability !6024", raw(4463, "%uint2 %both %thread") + "%result = OpCompositeExtract %uint %both 1"),
      {0, 1, 2, 3, 4, 5, 6, 7});
  expectWords(perThread("OpCapability !6030", "%x = OpConvertUToF %float %thread" + raw(4427, "%float %y %x %x %x") +
                                                  "%result = OpConvertFToU %uint %y"),
              {0, 2, 6, 12, 20, 30, 42, 56});
}

TEST(SpirvFeatures, ChecksTheOperandsThatTheValidatorCannot) {
  const std::string wrong[] = {raw(5111, "%bool %x %thread"),
                               raw(5111, "%uint %x %thread"),
                               raw(4463, "%uint2 %x %half"),
                               raw(4463, "%uint %x %thread"),
                               raw(4427, "%float %x %thread %thread %thread"),
                               raw(4427, "%float %x")};
  for (const std::string& code : wrong) {
    EXPECT_THAT([&] { load(perThread("", code + "%result = OpCopyObject %uint %0").bytes()); },
                ThrowsMessage<CompileError>(HasSubstr("invalid SPIR-V")))
        << code;
  }
}

TEST(SpirvFeatures, AnUnusedCapabilityIsNoReasonToRefuse) {
  Module module = perThread("OpCapability !6022\nOpCapability !7777\nOpExtension \"SPV_KHR_cooperative_matrix\"",
                            "%result = OpCopyObject %uint %2");
  expectWords(module, std::vector<uint32_t>(8, 2));
  module.capabilities = "OpCapability !5394\nOpCapability GroupNonUniform";
  module.declarations += fmt::format("\n%last = OpTypeVector %uint 4\n!{} %vector %float %4", 4 << 16 | 5288);
  EXPECT_THAT([&] { load(module.bytes()); }, ThrowsMessage<CompileError>(testing::AllOf(
                                                 HasSubstr("CooperativeVectorNV"), HasSubstr("not supported"))));
}

TEST(SpirvFeatures, PrintsScalarsAndVectors) {
  Module module = perThread(R"(OpCapability Int8
      OpCapability Int64
      OpExtension "SPV_KHR_non_semantic_info"
      %printf = OpExtInstImport "NonSemantic.DebugPrintf")",
                            R"(%pair = OpCompositeConstruct %uint2 %thread %4
      %reals = OpCompositeConstruct %float2 %half %half
      %call = OpExtInst %void %printf 1 %format %pair %reals %large %large %minus %high
      %result = OpCopyObject %uint %0)",
                            "%format = OpString \"(%v2u) %1.2v2f%% %ul %lx %d %d %s\"");
  module.declarations += R"(
      %float2 = OpTypeVector %float 2
      %ulong = OpTypeInt 64 0
      %char = OpTypeInt 8 1
      %byte = OpTypeInt 8 0
      %large = OpConstant %ulong 0x100000000
      %minus = OpConstant %char -3
      %high = OpConstant %byte 200)";
  module.groupSize = "2 1 1";
  for (const char* name : kDevices) {
    std::string printed;
    run(Device(name, {.onReport = [&](const Report& report) { printed += report.printed; }}), load(module.bytes()),
        {0, 0});
    EXPECT_EQ(printed,
              "(0, 4) 0.50, 0.50% 4294967296 100000000 -3 200 %s\n(1, 4) 0.50, 0.50% 4294967296 100000000 -3 200 %s\n")
        << name;
  }
}

TEST(SpirvFeatures, AnArrayMayBeSpecialisedToNothing) {
  Module module = perThread("", "%unused = OpAccessChain %Element %array %0\n%result = OpCopyObject %uint %length");
  module.declarations += R"(
      %length = OpSpecConstant %uint 0
      %Array = OpTypeArray %uint %length
      %ArrayPointer = OpTypePointer Workgroup %Array
      %Element = OpTypePointer Workgroup %uint
      %array = OpVariable %ArrayPointer Workgroup)";
  EXPECT_THAT(run(Device("cpu"), load(module.bytes()), std::vector<uint32_t>(8, 1)), testing::Each(0));
}

TEST(SpirvFeatures, ConvertsEveryByteExactlyInAnyRoundingMode) {
  Module module = perThread("OpCapability Int8\nOpCapability Float16", R"(%negated = OpNot %uint %thread
      %narrow = OpUConvert %byte %negated
      %real = OpConvertUToF %f16 %narrow
      %result = OpConvertFToU %uint %real)");
  module.declarations += "\n%byte = OpTypeInt 8 0\n%f16 = OpTypeFloat 16";
  module.decorations += "\nOpDecorate %real FPRoundingMode RTZ";
  expectWords(module, {255, 254, 253, 252, 251, 250, 249, 248});
}

TEST(SpirvFeatures, AWholeWaveMayLieAlongZ) {
  Module module = perThread("", "%result = OpCopyObject %uint %thread");
  module.groupSize = "1 1 128";
  std::vector<uint32_t> lanes(128);
  std::iota(lanes.begin(), lanes.end(), 0);
  for (const char* device : {"cpu", "check"})
    EXPECT_EQ(run(Device(device, {.waveSize = 128}), load(module.bytes()), std::vector<uint32_t>(128)), lanes)
        << device;
}

TEST(SpirvFeatures, LeavesOtherStagesAlone) {
  Module module{.capabilities = "OpCapability InputAttachment",
                .debug = "OpExecutionMode %fragment OriginUpperLeft",
                .declarations = R"(%Subpass = OpTypeImage %uint SubpassData 0 0 0 2 Unknown
                  %SubpassPointer = OpTypePointer UniformConstant %Subpass
                  %subpass = OpVariable %SubpassPointer UniformConstant
                  %fragment = OpFunction %void None %Function
                  %start = OpLabel
                  %image = OpLoad %Subpass %subpass
                  OpKill
                  OpFunctionEnd)",
                .code = "OpStore %first %1",
                .decorations = "OpDecorate %subpass Binding 0\nOpDecorate %subpass InputAttachmentIndex 0",
                .interface = "\nOpEntryPoint Fragment %fragment \"shade\""};
  EXPECT_THAT(run(Device("cpu"), load(module.bytes()), {0}), testing::ElementsAre(1));
  module.code += "\n%again = OpLoad %Subpass %subpass";
  EXPECT_THAT([&] { load(module.bytes()); },
              ThrowsMessage<CompileError>(HasSubstr("the decoration InputAttachmentIndex is not supported")));
}

TEST(SpirvFeatures, RequiresASubgroupSize) {
  const Module module = perThread("OpCapability SubgroupDispatch", "%result = OpLoad %uint %size",
                                  "OpExecutionMode %main SubgroupSize 8");
  for (const char* device : {"cpu", "check"})
    EXPECT_THAT(run(Device(device), load(module.bytes()), std::vector<uint32_t>(8)), testing::Each(8));
}

TEST(SpirvFeatures, ArrangesQuadsAsSquares) {
  Module module =
      perThread("OpCapability ComputeDerivativeGroupQuadsNV\nOpExtension \"SPV_KHR_compute_shader_derivatives\"",
                "%result = OpCopyObject %uint %thread", "OpExecutionMode %main DerivativeGroupQuadsNV");
  module.groupSize = "4 2 1";
  expectWords(module, {0, 1, 4, 5, 2, 3, 6, 7});
}

TEST(SpirvFeatures, WritesReconvergenceBack) {
  const auto written = [](const char* mode) {
    const std::vector<uint32_t> words = load(Module{.debug = mode}.bytes()).spirv();
    return std::string(reinterpret_cast<const char*>(words.data()), 4 * words.size());
  };
  EXPECT_THAT(written("OpExecutionMode %main !6023"), HasSubstr("SPV_KHR_maximal_reconvergence"));
  EXPECT_THAT(written("OpExecutionMode %main SubgroupUniformControlFlowKHR"),
              HasSubstr("SPV_KHR_subgroup_uniform_control_flow"));
  EXPECT_THAT(written(""), testing::Not(HasSubstr("SPV_KHR")));
}

TEST(SpirvFeatures, TakesDecorationsFromGroups) {
  const Module module{.decorations =
                          "OpDecorate %shared Coherent\n%shared = OpDecorationGroup\nOpGroupDecorate %shared %data"};
  EXPECT_TRUE(load(module.bytes()).reflect().resources[0].coherent);
}

TEST(SpirvFeatures, RefusesWhatItDoesNotHonourByName) {
  const std::string sum = "%x = OpIAdd %uint %1 %1";
  const std::pair<Module, const char*> modules[] = {
      {{.debug = "OpExecutionMode %main Xfb"}, "the execution mode Xfb is not supported"},
      {{.debug = "OpExecutionMode %main !7777"}, "the execution mode 7777 is not supported"},
      {{.debug = "OpExecutionMode %main SubgroupSize 3"}, "a power of two"},
      {{.debug = "OpExecutionMode %main DenormPreserve 32\nOpExecutionMode %main DenormFlushToZero 32"},
       "both DenormPreserve"},
      {{.code = sum, .decorations = "OpDecorate %x SaturatedConversion"},
       "the decoration SaturatedConversion is not supported"},
      {{.code = sum, .decorations = "OpDecorate %x FPRoundingMode RTZ"}, "FPRoundingMode on OpIAdd is not supported"},
      {{.decorations = "OpMemberDecorate %Block 0 !7777"}, "the decoration 7777 is not supported"},
      {{.code = "OpControlBarrier %1 %1 %0"}, "OpControlBarrier over more than a workgroup"}};
  for (const auto& row : modules)
    EXPECT_THAT([&] { load(row.first.bytes()); }, ThrowsMessage<CompileError>(HasSubstr(row.second)));
}

Module withImage(const std::string& format, const std::string& operands = "", const std::string& source = "") {
  return {.debug = source + "\nOpName %image \"image\"",
          .declarations = fmt::format(R"(%uint2 = OpTypeVector %uint 2
            %uint4 = OpTypeVector %uint 4
            %origin = OpConstantNull %uint2
            %Image = OpTypeImage %uint 2D 0 0 0 2 {}
            %ImagePointer = OpTypePointer UniformConstant %Image
            %image = OpVariable %ImagePointer UniformConstant)",
                                      format),
          .code = "%loaded = OpLoad %Image %image\n%texel = OpImageRead %uint4 %loaded %origin " + operands,
          .decorations = "OpDecorate %image DescriptorSet 0\nOpDecorate %image Binding 0"};
}

TEST(SpirvFeatures, AnImageTakesOnlyItsDeclaredFormat) {
  const Device device("check");
  const auto dispatch = [&](const Module& module, Format format) {
    Kernel(device, load(module.bytes())).bind("image", Texture(device, {format, {1, 1, 1}})).dispatch({1, 1, 1});
  };
  dispatch(withImage("Rgba8ui"), Format::R8G8B8A8_UINT);
  EXPECT_THAT([&] { dispatch(withImage("Rgba32ui"), Format::R8G8B8A8_UINT); },
              ThrowsMessage<InputError>(
                  HasSubstr("declared with the format R32G32B32A32_UINT, and is bound to R8G8B8A8_UINT")));
  // An HLSL compiler only guessed this one.
  dispatch(withImage("Rgba32ui", "", "OpSource HLSL 600"), Format::R8G8B8A8_UINT);
  EXPECT_THAT([&] { load(withImage("Rgba8").bytes()); }, ThrowsMessage<CompileError>(HasSubstr("does not suit")));
}

TEST(SpirvFeatures, AStorageImageThatIsOnlyReadIsWrittenBackAsOne) {
  Module module = withImage("Rgba8ui");
  module.code +=
      "\n%red = OpCompositeExtract %uint %texel 0\n%own = OpAccessChain %Pointer %data %0 %0\nOpStore %own %red";
  const std::vector<uint32_t> words = load(module.bytes()).spirv();
  // OpTypeImage has nine words, and ends with Sampled and the format.
  const auto type = std::ranges::find(words, 9U << 16 | 25);
  ASSERT_NE(type, words.end());
  constexpr uint32_t kStorage = 2;
  constexpr uint32_t kRgba8ui = 32;
  EXPECT_EQ(type[7], kStorage);
  EXPECT_EQ(type[8], kRgba8ui);
}

TEST(SpirvFeatures, SignExtendSaysWhatAnImageHolds) {
  const auto scalarOf = [](const char* format, const char* operands) {
    Module module = withImage(format, operands);
    module.capabilities = "OpCapability StorageImageReadWithoutFormat";
    module.interface = "%data %image";
    module.version = SPV_ENV_UNIVERSAL_1_4;
    return load(module.bytes()).reflect().resources.back().element.scalar;
  };
  EXPECT_EQ(scalarOf("Unknown", "SignExtend"), ScalarType::Int32);
  EXPECT_EQ(scalarOf("Unknown", "ZeroExtend"), ScalarType::UInt32);
  EXPECT_THAT([&] { scalarOf("Rgba8ui", "SignExtend"); },
              ThrowsMessage<CompileError>(HasSubstr("but is used with SignExtend")));
}

}  // namespace
}  // namespace wavelane
