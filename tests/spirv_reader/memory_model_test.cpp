// Scopes, orders and coherence, as the reader takes them in and as `compile` writes them back.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "spirv_reader/module.h"

namespace wavelane {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Module withCode(const std::string& code, const std::string& model = "Vulkan") {
  const char* vulkan =
      "OpCapability VulkanMemoryModel\nOpCapability VulkanMemoryModelDeviceScope\nOpExtension "
      "\"SPV_KHR_vulkan_memory_model\"";
  return {.capabilities = std::string("OpCapability GroupNonUniform\n") + (model == "Vulkan" ? vulkan : ""),
          .declarations = R"(%device = OpConstant %uint 1
            %group = OpConstant %uint 2
            %subgroup = OpConstant %uint 3
            %queue = OpConstant %uint 5
            %sharedBothWays = OpConstant %uint 0x108
            %sharedNoOrder = OpConstant %uint 0x100
            %bufferAcquire = OpConstant %uint 0x42
            %bufferRelease = OpConstant %uint 0x44
            %bufferVisible = OpConstant %uint 0x4042
            %bufferAvailable = OpConstant %uint 0x2044
            %Shared = OpTypePointer Workgroup %uint
            %shared = OpVariable %Shared Workgroup)",
          .code = code,
          .memoryModel = model};
}

std::string irOf(const Program& program) { return program.list("main", Listing::Ir); }

TEST(SpirvMemoryModel, BarriersAndAtomicsKeepTheirScopesThroughCompile) {
  const std::pair<const char*, const char*> rows[] = {
      {"OpControlBarrier %subgroup %subgroup %sharedBothWays", "barrier sync wave fence wave groupshared\n"},
      {"OpControlBarrier %group %queue %bufferAcquire", "barrier sync group fence device resources acquire\n"},
      {"OpControlBarrier %group %group %0", "barrier sync group\n"},
      {"OpControlBarrier %group %group %sharedNoOrder", "barrier sync group\n"},
      {"OpMemoryBarrier %group %bufferRelease", "barrier fence group resources release\n"},
      {"%x = OpAtomicIAdd %uint %first %subgroup %0 %1", "bufferatomic.add.wave @data"},
      {"%x = OpAtomicLoad %uint %first %group %bufferAcquire",
       "bufferatomic.or.group.load @data 0, 0, 0, 0\nbarrier fence group resources acquire\n"},
      {"OpAtomicStore %first %queue %bufferRelease %1",
       "barrier fence device resources release\n%0:i32 = bufferatomic.exchange.store @data"}};
  for (const auto& [code, expected] : rows) {
    const Program program = load(withCode(code).bytes());
    EXPECT_THAT(irOf(program), HasSubstr(expected));
    // The writer guards an access with an If.
    std::string written = irOf(roundTrip(program));
    std::erase(written, ' ');
    std::istringstream lines(expected);
    for (std::string line; std::getline(lines, line);) {
      line = line.substr(line.find('b'));
      line = line.starts_with("barrier") ? line + "\n" : line.substr(0, line.find('@') + 1);
      std::erase(line, ' ');
      EXPECT_THAT(written, HasSubstr(line));
    }
  }
}

TEST(SpirvMemoryModel, OnlyALoadIsWrittenAsOne) {
  EXPECT_THAT(recompiled(withCode("%x = OpAtomicLoad %uint %first %device %0")), HasSubstr("OpAtomicLoad"));
  // A read-modify-write reads the newest value, which a load need not.
  EXPECT_THAT(recompiled(withCode("%x = OpAtomicOr %uint %first %device %0 %0")), HasSubstr("OpAtomicOr"));
}

TEST(SpirvMemoryModel, GroupsShareOnlyWhatIsMadeAvailableToThem) {
  const auto isCoherent = [](const std::string& code) {
    return load(withCode(code).bytes()).reflect().resources[0].coherent;
  };
  const std::string fences = "\nOpMemoryBarrier %device %bufferAvailable\nOpMemoryBarrier %device %bufferVisible";
  EXPECT_TRUE(isCoherent("OpStore %first %1 Aligned|MakePointerAvailable|NonPrivatePointer 4 %queue"));
  EXPECT_TRUE(isCoherent("%x = OpLoad %uint %first Volatile"));
  EXPECT_TRUE(isCoherent("OpStore %first %1 NonPrivatePointer" + fences));
  EXPECT_FALSE(isCoherent("OpStore %first %1 MakePointerAvailable|NonPrivatePointer %group"));
  EXPECT_FALSE(isCoherent("OpStore %first %1" + fences));
  EXPECT_FALSE(
      isCoherent("OpStore %first %1 NonPrivatePointer\nOpMemoryBarrier %device %bufferRelease\nOpMemoryBarrier %device "
                 "%bufferAcquire"));
}

TEST(SpirvMemoryModel, AFenceForTheGroupOrdersNothingForOtherGroups) {
  // Of two groups, the one with the second ticket reads the word that the other wrote.
  const auto handOff = [](const char* scope) {
    Module module = withCode(fmt::format(R"(%ticket = OpAtomicIAdd %uint %first %device %0 %1
      %slot = OpIAdd %uint %ticket %group
      %own = OpAccessChain %Pointer %data %0 %slot
      OpStore %own %subgroup
      OpMemoryBarrier {0} %bufferRelease
      %doneCount = OpAccessChain %Pointer %data %0 %1
      %done = OpAtomicIAdd %uint %doneCount %device %0 %1
      %isLast = OpIEqual %bool %done %1
      OpSelectionMerge %end None
      OpBranchConditional %isLast %last %end
      %last = OpLabel
      OpMemoryBarrier {0} %bufferAcquire
      %otherSlot = OpBitwiseXor %uint %slot %1
      %other = OpAccessChain %Pointer %data %0 %otherSlot
      %seen = OpLoad %uint %other
      OpStore %own %seen
      OpBranch %end
      %end = OpLabel)",
                                         scope),
                             "GLSL450");
    module.declarations += "\n%bool = OpTypeBool";
    module.decorations = "OpDecorate %data Coherent";
    module.groupSize = "1 1 1";
    return run(Device("check"), load(module.bytes()), {0, 0, 0, 0}, 2);
  };
  EXPECT_THAT(handOff("%device"), testing::ElementsAre(2, 2, 3, 3));
  EXPECT_THAT([&] { handOff("%group"); }, testing::ThrowsMessage<FindingError>(HasSubstr("race")));
}

TEST(SpirvMemoryModel, VolatileLoadsOfSharedMemoryAreAllMade) {
  const auto twoLoads = [](const char* operands) {
    return irOf(load(withCode(fmt::format("%old = OpAtomicIAdd %uint %shared %group %0 %1\n%x = OpLoad %uint %shared "
                                          "{0}\n%y = OpLoad %uint %shared {0}\n"
                                          "%z = OpIMul %uint %x %y\nOpStore %first %z",
                                          operands),
                              "GLSL450")
                         .bytes()));
  };
  EXPECT_THAT(twoLoads("Volatile"), ContainsRegex("= load .*= load "));
  EXPECT_THAT(twoLoads(""), Not(ContainsRegex("= load .*= load ")));
}

TEST(SpirvMemoryModel, AnEarlyGlslangsBarrierOrdersSharedMemory) {
  std::string bytes = withCode("OpControlBarrier %group %device %0", "GLSL450").bytes();
  bytes.replace(8, 4, std::string("\2\0\10\0", 4));  // Version 2 of generator 8.
  EXPECT_THAT(irOf(load(bytes)), HasSubstr("barrier sync group fence group groupshared"));
}

}  // namespace
}  // namespace wavelane
