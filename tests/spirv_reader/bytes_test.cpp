// Narrow integers in memory, what the checker says of single bytes, and workgroup blocks that alias.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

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

/// Some threads copy a vector from `source` to `target`, each at the indices that its number gives.
struct Copy {
  struct Index {
    uint32_t factor, term, mask;
    uint32_t of(uint32_t thread) const { return (thread * factor + term) & mask; }
  };
  static constexpr uint32_t kThreads = 64;
  static constexpr uint32_t kElements = 61;  ///< So that some lanes are past the end.

  uint32_t bytes, count, stride;
  Index from, to;
  uint32_t skipped;  ///< The threads that have one of these bits copy nothing.

  Module module() const {
    const auto index = [](const char* name, const Index& rule) {
      return fmt::format("%{0}Product = OpIMul %uint %thread %{0}Factor\n%{0}Sum = OpIAdd %uint %{0}Product %{0}Term\n",
                         name) +
             (rule.mask == ~0U ? fmt::format("%{0} = OpCopyObject %uint %{0}Sum\n", name)
                               : fmt::format("%{0} = OpBitwiseAnd %uint %{0}Sum %last\n", name));
    };
    return {
        .capabilities =
            "OpCapability Int8\nOpCapability Int16\nOpCapability StorageBuffer8BitAccess\n"
            "OpCapability StorageBuffer16BitAccess",
        .debug = "OpName %source \"source\"\nOpName %target \"target\"",
        .declarations = fmt::format(
            R"(%bool = OpTypeBool
              {}
              %Elements = OpTypeRuntimeArray %Element
              %Whole = OpTypeStruct %Elements
              %WholePointer = OpTypePointer StorageBuffer %Whole
              %ElementPointer = OpTypePointer StorageBuffer %Element
              %source = OpVariable %WholePointer StorageBuffer
              %target = OpVariable %WholePointer StorageBuffer
              %Input = OpTypePointer Input %uint
              %index = OpVariable %Input Input
              %last = OpConstant %uint 63
              %fromFactor = OpConstant %uint {}
              %fromTerm = OpConstant %uint {}
              %toFactor = OpConstant %uint {}
              %toTerm = OpConstant %uint {}
              %skipped = OpConstant %uint {})",
            count == 1 ? fmt::format("%Element = OpTypeInt {} 0", 8 * bytes)
                       : fmt::format("%scalar = OpTypeInt {} 0\n%Element = OpTypeVector %scalar {}", 8 * bytes, count),
            from.factor, from.term, to.factor, to.term, skipped),
        .code = "%thread = OpLoad %uint %index\n" + index("from", from) + index("to", to) + R"(
              %bits = OpBitwiseAnd %uint %thread %skipped
              %copies = OpIEqual %bool %bits %0
              OpSelectionMerge %end None
              OpBranchConditional %copies %copy %end
              %copy = OpLabel
              %in = OpAccessChain %ElementPointer %source %0 %from
              %out = OpAccessChain %ElementPointer %target %0 %to
              OpCopyMemory %out %in
              OpBranch %end
              %end = OpLabel)",
        .decorations = fmt::format(R"(OpDecorate %index BuiltIn LocalInvocationIndex
              OpDecorate %Elements ArrayStride {}
              OpDecorate %Whole Block
              OpMemberDecorate %Whole 0 Offset 0
              OpDecorate %source Binding 0
              OpDecorate %target Binding 1)",
                                   stride),
        .groupSize = fmt::format("{} 1 1", kThreads),
        .interface = "%index %data %source %target",
        .version = SPV_ENV_UNIVERSAL_1_5};
  }

  std::vector<uint8_t> expected(const std::vector<uint8_t>& source, std::vector<uint8_t> target) const {
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      if ((thread & skipped) != 0 || to.of(thread) >= kElements) continue;
      for (uint32_t i = 0; i < bytes * count; ++i)
        target[to.of(thread) * stride + i] = from.of(thread) < kElements ? source[from.of(thread) * stride + i] : 0;
    }
    return target;
  }
};

TEST(SpirvBytes, NarrowAccessesReachOnlyTheirOwnBytes) {
  const auto ignore = [](const Report&) {};  // Some accesses are out of bounds on purpose.
  const Device devices[] = {Device("cpu"), Device("cpu", {.vectorBits = 128}), Device("cpu", {.vectorBits = 256}),
                            Device("check", {.onReport = ignore}), Device("gpu")};
  std::mt19937 random(8);
  const auto below = [&](uint32_t end) { return static_cast<uint32_t>(random() % end); };
  const auto anyIndex = [&] {
    constexpr Copy::Index kForms[] = {{1, 0, ~0U}, {1, 3, ~0U}, {2, 1, ~0U}, {~0U, 62, ~0U}, {27, 5, 63}};
    return kForms[below(std::size(kForms))];
  };
  for (uint32_t round = 0; round < 24; ++round) {
    Copy copy{.bytes = round % 3 == 2 ? 2U : 1U, .count = 1 + round % 4};
    copy.stride = copy.bytes * (copy.count + below(2) * below(4));
    copy.from = anyIndex();
    copy.to = anyIndex();
    copy.skipped = below(2) * below(16);
    std::vector<uint8_t> source(size_t{Copy::kElements} * copy.stride);
    std::ranges::generate(source, [&] { return below(256); });
    const std::vector<uint8_t> before(source.size(), 0xa5);
    const Program program = load(copy.module().bytes());
    for (const Device& device : devices) {
      const Buffer target(device, before);
      Kernel(device, program).bind("source", Buffer(device, source)).bind("target", target).dispatch({1});
      EXPECT_EQ(target.read<uint8_t>(), copy.expected(source, before))
          << "round " << round << " on " << device.info().description;
    }
  }
}

}  // namespace
}  // namespace wavelane
