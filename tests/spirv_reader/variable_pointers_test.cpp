#include <fmt/core.h>
#include <gmock/gmock.h>

#include "spirv_reader/module.h"

namespace wavelane {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<uint32_t>;

/// Four threads, `%id`, of which `%odd` picks two. `%other` is a second buffer like `%data`, and `%left` and `%right`
/// are arrays of four in workgroup memory. `%mine` is the thread's word of `data`.
Module withPointers(const std::string& code, const std::string& functions = "") {
  return {.capabilities = "OpCapability VariablePointers",
          .debug = "OpName %other \"other\"",
          .declarations = R"(
            %bool = OpTypeBool
            %2 = OpConstant %uint 2
            %3 = OpConstant %uint 3
            %4 = OpConstant %uint 4
            %back = OpConstant %uint 0xffffffff
            %workgroupFence = OpConstant %uint 0x108
            %null = OpConstantNull %Pointer
            %other = OpVariable %BlockPointer StorageBuffer
            %Four = OpTypeArray %uint %4
            %FourPointer = OpTypePointer Workgroup %Four
            %Shared = OpTypePointer Workgroup %uint
            %left = OpVariable %FourPointer Workgroup
            %right = OpVariable %FourPointer Workgroup
            %Holder = OpTypePointer Private %Pointer
            %kept = OpVariable %Holder Private
            %Input = OpTypePointer Input %uint
            %index = OpVariable %Input Input)",
          .code = R"(
            %id = OpLoad %uint %index
            %bit = OpBitwiseAnd %uint %id %1
            %odd = OpIEqual %bool %bit %1
            %mine = OpAccessChain %Pointer %data %0 %id
            %theirs = OpAccessChain %Pointer %other %0 %id)" +
                  code,
          .decorations = R"(
            OpDecorate %Pointer ArrayStride 4
            OpDecorate %index BuiltIn LocalInvocationIndex
            OpDecorate %other DescriptorSet 0
            OpDecorate %other Binding 0)",
          .groupSize = "4 1 1",
          .interface = "%index %data %other %left %right %kept",
          .version = SPV_ENV_UNIVERSAL_1_4,
          .functions = functions};
}

/// `data` starts as 1, 2, 3, 4 and `other` as 10, 20, 30, 40. Both are compared, one after the other.
void expectWords(const Module& module, const Words& expected) {
  const Program program = load(module.bytes());
  for (const Program& form : {program, roundTrip(program)}) {
    for (const char* name : kDevices) {
      const Device device(name, {.onReport = [](const Report& report) { ADD_FAILURE() << report.findings[0].text; }});
      const Buffer data(device, Words{1, 2, 3, 4});
      const Buffer other(device, Words{10, 20, 30, 40});
      Kernel(device, form).bind("2.5", data).bind("0.0", other).dispatch({1, 1, 1});
      Words both = data.read<uint32_t>();
      for (const uint32_t word : other.read<uint32_t>()) both.push_back(word);
      EXPECT_EQ(both, expected) << name;
    }
  }
}

TEST(VariablePointers, SelectBetweenBuffers) {
  expectWords(withPointers(R"(
    %p = OpSelect %Pointer %odd %theirs %mine
    %x = OpLoad %uint %p
    %y = OpIMul %uint %x %3
    OpStore %p %y
    %old = OpAtomicIAdd %uint %p %1 %0 %1)"),
              {4, 2, 10, 4, 10, 61, 30, 121});
}

TEST(VariablePointers, SelectWholeBlocks) {
  expectWords(withPointers(R"(
    %block = OpSelect %BlockPointer %odd %data %other
    %length = OpArrayLength %uint %block 0
    %p = OpAccessChain %Pointer %block %0 %id
    OpStore %p %length)"),
              {1, 4, 3, 4, 4, 20, 4, 40});
}

// The load comes before the walk has met the pointer into `other`.
TEST(VariablePointers, ALoopMovesOnToAnotherBuffer) {
  expectWords(withPointers(R"(
    OpBranch %head
    %head = OpLabel
    %p = OpPhi %Pointer %mine %entry %next %head
    %turn = OpPhi %uint %0 %entry %turns %head
    %sum = OpPhi %uint %0 %entry %total %head
    %x = OpLoad %uint %p
    %total = OpIAdd %uint %sum %x
    %next = OpAccessChain %Pointer %other %0 %turn
    %turns = OpIAdd %uint %turn %1
    %more = OpULessThanEqual %bool %turns %id
    OpLoopMerge %done %head None
    OpBranchConditional %more %head %done
    %done = OpLabel
    OpStore %mine %total)"),
              {1, 12, 33, 64, 10, 20, 30, 40});
}

TEST(VariablePointers, StepAndCompareUntilTheEnd) {
  expectWords(withPointers(R"(
    %end = OpAccessChain %Pointer %other %0 %4
    OpBranch %head
    %head = OpLabel
    %p = OpPhi %Pointer %theirs %entry %next %head
    %sum = OpPhi %uint %0 %entry %total %head
    %x = OpLoad %uint %p
    %total = OpIAdd %uint %sum %x
    %next = OpPtrAccessChain %Pointer %p %1
    %more = OpPtrNotEqual %bool %next %end
    OpLoopMerge %done %head None
    OpBranchConditional %more %head %done
    %done = OpLabel
    %steps = OpPtrDiff %uint %next %theirs
    %last = OpPtrAccessChain %Pointer %next %back
    %y = OpLoad %uint %last
    %a = OpIAdd %uint %total %steps
    %b = OpIAdd %uint %a %y
    OpStore %mine %b)"),
              {144, 133, 112, 81, 10, 20, 30, 40});
}

TEST(VariablePointers, ADifferenceNeedsOnlyTheStrideOfItsArray) {
  Module module = withPointers("\n%steps = OpPtrDiff %uint %first %mine\nOpStore %mine %steps\nOpStore %theirs %id");
  const std::string_view stride = "OpDecorate %Pointer ArrayStride 4";
  module.decorations.erase(module.decorations.find(stride), stride.size());
  expectWords(module, {0, -1U, -2U, -3U, 0, 1, 2, 3});
}

TEST(VariablePointers, PassThroughFunctionsAndVariables) {
  const std::string choose = R"(
    %Choice = OpTypeFunction %Pointer %bool %Pointer %Pointer
    %choose = OpFunction %Pointer None %Choice
    %which = OpFunctionParameter %bool
    %yes = OpFunctionParameter %Pointer
    %no = OpFunctionParameter %Pointer
    %start = OpLabel
    %chosen = OpSelect %Pointer %which %yes %no
    OpReturnValue %chosen
    OpFunctionEnd)";
  expectWords(withPointers(R"(
    %low = OpULessThan %bool %id %3
    %p = OpFunctionCall %Pointer %choose %odd %mine %theirs
    %q = OpFunctionCall %Pointer %choose %low %p %null
    OpStore %kept %q
    %r = OpLoad %Pointer %kept
    %isNull = OpPtrEqual %bool %r %null
    OpSelectionMerge %done None
    OpBranchConditional %isNull %done %write
    %write = OpLabel
    OpStore %r %0
    OpBranch %done
    %done = OpLabel)",
                           choose),
              {1, 0, 3, 4, 0, 20, 0, 40});
}

TEST(VariablePointers, SelectBetweenWorkgroupVariables) {
  expectWords(withPointers(R"(
    %l = OpAccessChain %Shared %left %id
    %r = OpAccessChain %Shared %right %id
    %p = OpSelect %Shared %odd %l %r
    %q = OpSelect %Shared %odd %r %l
    %x = OpLoad %uint %mine
    %y = OpLoad %uint %theirs
    OpStore %p %x
    OpStore %q %y
    OpControlBarrier %2 %2 %workgroupFence
    %array = OpSelect %FourPointer %odd %left %right
    %base = OpAccessChain %Shared %array %0
    %third = OpPtrAccessChain %Shared %base %2
    %z = OpLoad %uint %third
    OpStore %mine %z
    %apart = OpPtrDiff %uint %p %base
    OpStore %theirs %apart)"),
              {3, 30, 3, 30, 0, 1, 2, 3});
}

// Its pointers to words lie in structs of three, so a step leaves one element for the next.
TEST(VariablePointers, StepThroughAnArrayOfArrays) {
  Module module = withPointers(R"(
    %start = OpAccessChain %Pointer %rows %0 %0 %1
    %p = OpPtrAccessChain %Pointer %start %id
    %x = OpLoad %uint %p
    OpStore %mine %x)");
  module.declarations += R"(
    %Row = OpTypeArray %uint %3
    %Rows = OpTypeRuntimeArray %Row
    %RowBlock = OpTypeStruct %Rows
    %RowBlockPointer = OpTypePointer StorageBuffer %RowBlock
    %rows = OpVariable %RowBlockPointer StorageBuffer)";
  module.decorations += R"(
    OpDecorate %Row ArrayStride 4
    OpDecorate %Rows ArrayStride 12
    OpDecorate %RowBlock Block
    OpMemberDecorate %RowBlock 0 Offset 0
    OpDecorate %rows DescriptorSet 0
    OpDecorate %rows Binding 1)";
  module.interface += " %rows";
  for (const char* name : kDevices) {
    const Device device(name);
    const Buffer data(device, 16);
    Kernel(device, load(module.bytes()))
        .bind("data", data)
        .bind("0.1", Buffer(device, Words{5, 6, 7, 8, 9, 10}))
        .dispatch({1, 1, 1});
    EXPECT_THAT(data.read<uint32_t>(), ElementsAre(6, 7, 8, 9)) << name;
  }
}

TEST(VariablePointers, ImagesAndSamplersAreChosenAndKept) {
  Module module = withPointers(R"(
    %a = OpLoad %Image %dark
    %b = OpLoad %Image %light
    OpStore %image %a
    OpSelectionMerge %chosen None
    OpBranchConditional %odd %change %chosen
    %change = OpLabel
    OpStore %image %b
    OpBranch %chosen
    %chosen = OpLabel
    %low = OpULessThan %bool %id %2
    %slot = OpSelect %uint %low %0 %1
    %samplerPointer = OpAccessChain %SamplerPointer %samplers %slot
    %given = OpLoad %Sampler %samplerPointer
    OpStore %sampler %given
    %i = OpLoad %Image %image
    %s = OpLoad %Sampler %sampler
    %both = OpSampledImage %Sampled %i %s
    %texel = OpImageSampleExplicitLod %vec4 %both %past Lod %zero
    %red = OpCompositeExtract %float %texel 0
    %x = OpConvertFToU %uint %red
    OpStore %mine %x)");
  module.declarations += R"(
    %float = OpTypeFloat 32
    %vec2 = OpTypeVector %float 2
    %vec4 = OpTypeVector %float 4
    %zero = OpConstant %float 0
    %u = OpConstant %float 1.25
    %past = OpConstantComposite %vec2 %u %zero
    %Image = OpTypeImage %float 2D 0 0 0 1 Unknown
    %Sampler = OpTypeSampler
    %Samplers = OpTypeArray %Sampler %2
    %Sampled = OpTypeSampledImage %Image
    %ImagePointer = OpTypePointer UniformConstant %Image
    %SamplerPointer = OpTypePointer UniformConstant %Sampler
    %SamplersPointer = OpTypePointer UniformConstant %Samplers
    %ImageHolder = OpTypePointer Private %Image
    %SamplerHolder = OpTypePointer Private %Sampler
    %dark = OpVariable %ImagePointer UniformConstant
    %light = OpVariable %ImagePointer UniformConstant
    %samplers = OpVariable %SamplersPointer UniformConstant
    %image = OpVariable %ImageHolder Private
    %sampler = OpVariable %SamplerHolder Private)";
  int binding = 1;
  for (const char* name : {"dark", "light", "samplers"}) {
    module.debug += fmt::format("\nOpName %{0} \"{0}\"", name);
    module.decorations +=
        fmt::format("\nOpDecorate %{0} DescriptorSet 0\nOpDecorate %{0} Binding {1}", name, binding++);
  }
  module.decorations += "\nOpDecorate %samplerPointer NonUniform";
  module.capabilities += "\nOpCapability ShaderNonUniform\nOpExtension \"SPV_EXT_descriptor_indexing\"";
  module.interface += " %dark %light %samplers %image %sampler";
  for (const char* name : kDevices) {
    const Device device(name);
    const auto picture = [&](const std::vector<float>& texels) {
      const Texture texture(device, {Format::R32_FLOAT, {2, 1, 1}});
      texture.write(texels);
      return texture;
    };
    Sampler wraps;
    wraps.address.fill(AddressMode::Wrap);
    const Buffer data(device, 16);
    Kernel(device, load(module.bytes()))
        .bind("data", data)
        .bind("dark", picture({1, 2}))
        .bind("light", picture({100, 200}))
        .bind("samplers", std::vector<Resource>{wraps, Sampler()})
        .dispatch({1, 1, 1});
    EXPECT_THAT(data.read<uint32_t>(), ElementsAre(1, 100, 2, 200)) << name;
  }
}

TEST(VariablePointers, OneToPrivateMemoryIsRefused) {
  Module module = withPointers("\n%p = OpSelect %Own %odd %x %y");
  module.declarations += R"(
    %Own = OpTypePointer Private %uint
    %x = OpVariable %Own Private
    %y = OpVariable %Own Private)";
  module.interface += " %x %y";
  EXPECT_THAT([&] { load(module.bytes()); }, testing::ThrowsMessage<CompileError>(HasSubstr("private memory")));
}

}  // namespace
}  // namespace wavelane
