// What the checker says of single bytes, and of workgroup blocks that alias.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "spirv_reader/module.h"

namespace wavelane {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Eight threads, each with `%thread`. `%bytes` views `data` as bytes. In workgroup memory, `%tile` is an array of
/// bytes, and the blocks `%parts` and `%words` are eight bytes and two words.
Module withBytes(const std::string& code) {
  return {.capabilities = R"(OpCapability Int8
            OpCapability StorageBuffer8BitAccess
            OpCapability WorkgroupMemoryExplicitLayoutKHR
            OpCapability WorkgroupMemoryExplicitLayout8BitAccessKHR
            OpExtension "SPV_KHR_workgroup_memory_explicit_layout")",
          .debug = "OpName %bytes \"data.bytes\"",
          .declarations = R"(%byte = OpTypeInt 8 0
            %2 = OpConstant %uint 2
            %4 = OpConstant %uint 4
            %8 = OpConstant %uint 8
            %sharedMemory = OpConstant %uint 0x108
            %Bytes = OpTypeRuntimeArray %byte
            %ByteBlock = OpTypeStruct %Bytes
            %ByteBlockPointer = OpTypePointer StorageBuffer %ByteBlock
            %BufferByte = OpTypePointer StorageBuffer %byte
            %bytes = OpVariable %ByteBlockPointer StorageBuffer
            %Eight = OpTypeArray %byte %8
            %Two = OpTypeArray %uint %2
            %Parts = OpTypeStruct %Eight
            %Pair = OpTypeStruct %Two
            %TilePointer = OpTypePointer Workgroup %Eight
            %PartsPointer = OpTypePointer Workgroup %Parts
            %PairPointer = OpTypePointer Workgroup %Pair
            %SharedByte = OpTypePointer Workgroup %byte
            %SharedWord = OpTypePointer Workgroup %uint
            %tile = OpVariable %TilePointer Workgroup
            %parts = OpVariable %PartsPointer Workgroup
            %words = OpVariable %PairPointer Workgroup
            %Input = OpTypePointer Input %uint
            %index = OpVariable %Input Input)",
          .code = R"(%thread = OpLoad %uint %index
            %value = OpUConvert %byte %thread
            %halved = OpUDiv %uint %thread %2
            %quartered = OpUDiv %uint %thread %4
            %own = OpAccessChain %Pointer %data %0 %thread
            )" + code,
          .decorations = R"(OpDecorate %index BuiltIn LocalInvocationIndex
            OpDecorate %Bytes ArrayStride 1
            OpDecorate %Eight ArrayStride 1
            OpDecorate %Two ArrayStride 4
            OpDecorate %ByteBlock Block
            OpDecorate %Parts Block
            OpDecorate %Pair Block
            OpMemberDecorate %ByteBlock 0 Offset 0
            OpMemberDecorate %Parts 0 Offset 0
            OpMemberDecorate %Pair 0 Offset 0
            OpDecorate %parts Aliased
            OpDecorate %words Aliased
            OpDecorate %bytes DescriptorSet 2
            OpDecorate %bytes Binding 5)",
          .groupSize = "8 1 1",
          .interface =
              code.find("%tile") != std::string::npos ? "%index %data %tile" : "%index %data %bytes %parts %words",
          .version = SPV_ENV_UNIVERSAL_1_5};
}

std::vector<FindingKind> findingsOf(const std::string& code) {
  std::vector<FindingKind> kinds;
  const auto note = [&](const Report& report) {
    for (const Finding& finding : report.findings) kinds.push_back(finding.kind);
  };
  run(Device("check", {.onReport = note}), load(withBytes(code).bytes()), std::vector<uint32_t>(8, ~0U));
  return kinds;
}

std::string storeTo(const std::string& chain) { return "%to = OpAccessChain " + chain + "\nOpStore %to %value\n"; }
const std::string kBarrier = "OpControlBarrier %2 %2 %sharedMemory\n";
const std::string kReadTile = R"(%from = OpAccessChain %SharedByte %tile %thread
  %narrow = OpLoad %byte %from
  %wide = OpUConvert %uint %narrow
  OpStore %own %wide)";
const std::string kReadWord = R"(%from = OpAccessChain %SharedWord %words %0 %quartered
  %wide = OpLoad %uint %from
  OpStore %own %wide)";

TEST(SpirvBytes, NeighboursInABufferDoNotRace) {
  EXPECT_THAT(findingsOf(storeTo("%BufferByte %bytes %0 %thread")), IsEmpty());
  EXPECT_THAT(findingsOf(storeTo("%BufferByte %bytes %0 %halved")), ElementsAre(FindingKind::Race));
}

TEST(SpirvBytes, EachByteOfWorkgroupMemoryIsJudgedAlone) {
  EXPECT_THAT(findingsOf(storeTo("%SharedByte %tile %thread") + kReadTile), IsEmpty());
  EXPECT_THAT(findingsOf(storeTo("%SharedByte %tile %halved") + kBarrier + kReadTile),
              ElementsAre(FindingKind::Race, FindingKind::Uninitialized));
}

TEST(SpirvBytes, WorkgroupBlocksAreOneMemory) {
  const std::string store = storeTo("%SharedByte %parts %0 %thread");
  EXPECT_THAT(findingsOf(store + kBarrier + kReadWord), IsEmpty());
  EXPECT_THAT(findingsOf(store + kReadWord), testing::Contains(FindingKind::Race));
  EXPECT_THAT(findingsOf(kReadWord), ElementsAre(FindingKind::Uninitialized));
  EXPECT_THAT(
      findingsOf("%past = OpIAdd %uint %thread %1\n" + storeTo("%SharedByte %parts %0 %past") + "OpStore %own %0"),
      testing::Contains(FindingKind::OutOfBounds));
}

TEST(SpirvBytes, AWorkgroupBlockMayStartAsZeros) {
  Module module = withBytes(kReadWord);
  const std::string declared = "%words = OpVariable %PairPointer Workgroup";
  module.declarations.replace(module.declarations.find(declared), declared.size(),
                              "%zeros = OpConstantNull %Pair\n" + declared + " %zeros");
  for (const char* device : kDevices)
    EXPECT_THAT(run(Device(device), load(module.bytes()), std::vector<uint32_t>(8, 1)), testing::Each(0)) << device;
}

}  // namespace
}  // namespace wavelane
