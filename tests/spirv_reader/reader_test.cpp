// What glslang does not produce: modules in other compilers' styles, and bad ones.
#include <gmock/gmock.h>

#include <algorithm>

#include "spirv_reader/module.h"

namespace wavelane {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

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

TEST(SpirvReader, AnArrayAfterAHeaderIsStillAccessedByWholeVectors) {
  const Module module{.declarations = R"(%Headed = OpTypeStruct %uint %Words
                        %HeadedPointer = OpTypePointer StorageBuffer %Headed
                        %headed = OpVariable %HeadedPointer StorageBuffer
                        %Input = OpTypePointer Input %uint
                        %index = OpVariable %Input Input)",
                      .code =
                          "%i = OpLoad %uint %index\n%j = OpISub %uint %i %1\n%own = OpAccessChain %Pointer %headed %1 "
                          "%j\nOpStore %own %i",
                      .decorations = R"(OpDecorate %Headed Block
                        OpMemberDecorate %Headed 0 Offset 0
                        OpMemberDecorate %Headed 1 Offset 4
                        OpDecorate %headed Binding 0
                        OpDecorate %index BuiltIn LocalInvocationIndex)",
                      .groupSize = "64 1 1",
                      .interface = "%index"};
  // The index is tested by a branch, and not by a choice of addresses, which would hide that they are in a row.
  const Program program = load(module.bytes());
  EXPECT_THAT(program.list("main", Listing::Ir), HasSubstr("select"));
  EXPECT_THAT(program.list("main", Listing::Wave), testing::Not(HasSubstr("select")));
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
      {good.substr(0, 5) + '\7' + good.substr(6), "SPIR-V 1.7 is not supported"},
      {Module{"OpCapability ShaderClockKHR\nOpExtension \"SPV_KHR_shader_clock\"", "", "%pair = OpTypeVector %uint 2",
              "%now = OpReadClockKHR %pair %1"}
           .bytes(),
       "OpReadClockKHR is not supported"},
      {Module{.declarations = "%x = OpSpecConstantOp %uint CompositeExtract %1 0"}.bytes(), "invalid"},
      {Module{.declarations = "%real = OpTypeFloat 32\n%x = OpSpecConstantOp %real UConvert %1"}.bytes(), "invalid"},
      {Module{.code = "%again = OpFunctionCall %void %main"}.bytes(), "test.spv"},
  };
  for (const auto& row : modules)
    EXPECT_THAT([&] { load(row.first); }, ThrowsMessage<CompileError>(HasSubstr(row.second)));
  EXPECT_THAT([&] { load(good, {.specializations = {{"size", "1"}}}); },
              ThrowsMessage<CompileError>(HasSubstr("no specialisation constant 'size'")));
}

TEST(SpirvReader, ChecksControlFlowItself) {
  const std::string declarations = "%bool = OpTypeBool\n%true = OpConstantTrue %bool\n%Getter = OpTypeFunction %uint\n";
  const auto getter = [&](const std::string& end) {
    return Module{.declarations = declarations + "%get = OpFunction %uint None %Getter\n%inner = OpLabel\n" + end +
                                  "\nOpFunctionEnd",
                  .code = "%got = OpFunctionCall %uint %get"};
  };
  const auto main = [&](const std::string& code) { return Module{.declarations = declarations, .code = code}; };
  const std::pair<Module, const char*> modules[] = {
      {main("%next = OpLabel"), "a block ends with no branch"},
      {main("OpReturn\nOpStore %first %1"), "OpStore is in no block"},
      {main("OpBranch %entry\n%next = OpLabel"), "a branch goes back"},
      {main("OpBranch %first\n%next = OpLabel"), "is not a block of this function"},
      {main("OpBranch %entry\n!131320 %entry"), "no id of its own"},
      {main("OpBranchConditional %1 %next %next\n%next = OpLabel"), "is not a bool"},
      {main("OpSelectionMerge %next None\nOpSwitch %1 %next\n%next = OpLabel\n%x = OpPhi %uint %true %entry"),
       "has the wrong type"},
      {main("OpSelectionMerge %next None\nOpSwitch %1 %next 0 %a 1 %b\n%a = OpLabel\nOpBranch %b\n%b = OpLabel\n"
            "OpBranch %a\n%next = OpLabel"),
       "in a circle"},
      {main("OpSelectionMerge %next None\nOpSwitch %1 %a 0 %b 1 %c\n%a = OpLabel\nOpBranchConditional %true %b %c\n"
            "%b = OpLabel\nOpBranch %next\n%c = OpLabel\nOpBranch %next\n%next = OpLabel"),
       "falls into two others"},
      {main("OpBranch %next\n%next = OpLabel\n%x = OpPhi %uint %1 %next"), "needs one value from"},
      {main("OpReturnValue %1\n%next = OpLabel"), "has the wrong type"},
      {getter("OpReturn"), "returns no value"},
      {getter("OpReturnValue %true"), "has the wrong type"},
      {getter("OpBranch %entry"), "is not a block of this function"}};
  for (const auto& row : modules) {
    EXPECT_THAT([&] { load(row.first.bytes()); }, ThrowsMessage<CompileError>(HasSubstr(row.second)));
  }
}

/// With each # as the number of the repeat, and each @ as the next.
std::string repeated(int count, std::string_view pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    for (const char c : pattern) text += c == '#' || c == '@' ? std::to_string(i + (c == '@')) : std::string(1, c);
  }
  return text;
}

TEST(SpirvReader, TakesThousandsOfBranches) {
  const Module module{.debug = "OpName %then0 \"then\"",
                      .declarations = "%bool = OpTypeBool\n%true = OpConstantTrue %bool",
                      .code = "%x0 = OpLoad %uint %first\nOpBranch %at0\n%at0 = OpLabel\n" + repeated(3000, R"(
      OpSelectionMerge %at@ None
      OpBranchConditional %true %then# %at@
      %then# = OpLabel
      %more# = OpIAdd %uint %x# %1
      OpBranch %at@
      %at@ = OpLabel
      %x@ = OpPhi %uint %more# %then# %x# %at#)") +
                              "\nOpStore %first %x3000"};
  const Device device("check", {.onReport = [](const Report&) {}});
  const Buffer data(device, 4);
  Kernel(device, load(module.bytes())).bind("data", data).dispatch({1, 1, 1});
  EXPECT_THAT(data.read<uint32_t>(), ElementsAre(3000));
}

TEST(SpirvReader, RefusesWhatPassesALimit) {
  const std::string pairs = "%t0 = OpTypeStruct %uint\n" + repeated(12, "%t@ = OpTypeStruct %t# %t#\n");
  const std::string empty = "%f# = OpFunction %void None %Function\n%l# = OpLabel\nOpReturn\nOpFunctionEnd\n";
  const std::string good = Module{}.bytes();
  const std::pair<std::string, const char*> modules[] = {
      {good + std::string(16 << 20, '\0'), "may have 16 MiB"},
      {good + repeated(500'000, {"\0\0\1\0", 4}), "500000 instructions"},
      {Module{.declarations = repeated(2048, empty)}.bytes(), "2048 functions"},
      {Module{.code = repeated(32769, "%c# = OpFunctionCall %void %main\n")}.bytes(), "32768 calls"},
      {Module{.declarations = pairs + "%t13 = OpTypeStruct %t12 %t12"}.bytes(), "16384 parts"},
      {Module{.declarations = "%a0 = OpTypeStruct %uint\n" + repeated(64, "%a@ = OpTypeArray %a# %1\n")}.bytes(),
       "nested 64 deep"},
      {Module{.declarations = pairs + repeated(400, "%u# = OpUndef %t12\n")}.bytes(), "parts in all"}};
  for (const auto& row : modules) {
    EXPECT_THAT([&] { load(row.first); }, ThrowsMessage<CompileError>(HasSubstr(row.second)));
  }
}

}  // namespace
}  // namespace wavelane
