// Integers of every width, their dot products, and subgroup operations on every type. Each module computes many results
// from seeded numbers, and each is compared with its definition in the SPIR-V specification, worked out here.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <optional>
#include <random>

#include "spirv_reader/module.h"

namespace wavelane {
namespace {

constexpr uint32_t kThreads = 128;
constexpr uint32_t kInputs = 3;

using Wide = __int128;
using Inputs = std::array<uint64_t, kInputs>;

uint64_t low(uint64_t bits, unsigned width) { return bits & ~uint64_t{0} >> (64 - width); }
int64_t withSign(uint64_t bits, unsigned width) { return static_cast<int64_t>(bits << (64 - width)) >> (64 - width); }
Wide extended(uint64_t bits, unsigned width, bool isSigned) {
  return isSigned ? Wide{withSign(bits, width)} : Wide{low(bits, width)};
}

/// Each thread reads the 64-bit `%in0`, `%in1` and `%in2`, and writes one number for each case.
class Cases {
 public:
  /// Nothing where the thread does not run the case.
  using Definition = std::function<std::optional<uint64_t>(uint32_t thread, uint32_t waveSize)>;

  Cases() {
    std::mt19937_64 random(17);
    constexpr uint8_t kEdges[] = {0, 1, 0x7f, 0x80, 0xff};
    for (Inputs& own : inputs) {
      for (uint64_t& input : own) {
        for (int byte = 0; byte < 8; ++byte)
          input = input << 8 | (random() % 2 ? kEdges[random() % 5] : random() % 256);
      }
    }
  }

  /// Gives the name of the result.
  std::string emit(const std::string& op, const std::string& type, const std::string& operands) {
    const std::string name = fmt::format("%v{}", values_++);
    code_ += fmt::format("{} = Op{} {} {}\n", name, op, type, operands);
    return name;
  }
  std::string constant(const std::string& type, uint64_t value) {
    const std::string name = fmt::format("%v{}", values_++);
    constants_ += fmt::format("{} = OpConstant {} {}\n", name, type, value);
    return name;
  }
  static std::string integer(unsigned width) { return width == 32 ? "%uint" : fmt::format("%u{}", width); }
  std::string resize(const std::string& value, unsigned from, unsigned to) {
    return from == to ? value : emit("UConvert", integer(to), value);
  }
  std::string input(unsigned index, unsigned width) { return resize(fmt::format("%in{}", index), 64, width); }

  void expect(std::string name, const std::string& value, unsigned width, Definition definition) {
    const std::string words = emit("Bitcast", "%u32x2", resize(value, width, 64));
    for (uint32_t half = 0; half < 2; ++half) {
      const std::string word = emit("CompositeExtract", "%uint", fmt::format("{} {}", words, half));
      const std::string pointer = pointTo(kInputs + cases_.size(), half);
      code_ += fmt::format("OpStore {} {}\n", pointer, word);
    }
    cases_.push_back({std::move(name), width, std::move(definition)});
  }

  /// Only the threads that are `active` run the cases from here on.
  void diverge() {
    const std::string bits = emit("BitwiseAnd", "%uint", input(2, 32) + " " + constant("%uint", 0x30));
    const std::string runs = emit("INotEqual", "%bool", bits + " %0");
    code_ += "OpSelectionMerge %end None\nOpBranchConditional " + runs + " %some %end\n%some = OpLabel\n";
    ending_ = "OpBranch %end\n%end = OpLabel\n";
  }
  bool active(uint32_t thread) const { return (inputs[thread][2] & 0x30) != 0; }

  /// On each device, and after `compile`.
  void check(const std::vector<uint32_t>& waveSizes = {32}) {
    const Program program = load(module().bytes());
    for (const uint32_t waveSize : waveSizes) {
      check(program, "check", {.waveSize = waveSize});
      check(program, "cpu", {.waveSize = waveSize});
    }
    for (const uint32_t bits : {128, 256}) check(program, "cpu", {.vectorBits = bits, .waveSize = 16});
    check(program, "gpu", {});
    check(roundTrip(program), "check", {.waveSize = 16});
  }

  std::array<Inputs, kThreads> inputs{};

 private:
  struct Case {
    std::string name;
    unsigned width;
    Definition definition;
  };

  /// The first word holds the wave size. A row of 64-bit numbers for each input and each case follows.
  static size_t wordOf(size_t row, uint32_t thread) { return 2 + 2 * (row * kThreads + thread); }
  std::string pointTo(size_t row, uint32_t half) {
    const std::string index = emit("IAdd", "%uint", "%twice " + constant("%uint", wordOf(row, 0) + half));
    return emit("AccessChain", "%Pointer", "%data %0 " + index);
  }

  Module module() {
    const std::string body = std::exchange(code_,
                                           "%thread = OpLoad %uint %index\n%twice = OpIAdd %uint %thread %thread\n"
                                           "%waveSize = OpLoad %uint %size\n"
                                           "%old = OpAtomicUMax %uint %first %1 %0 %waveSize\n");
    for (uint32_t i = 0; i < kInputs; ++i) {
      std::string halves;
      for (uint32_t half = 0; half < 2; ++half) halves += " " + emit("Load", "%uint", pointTo(i, half));
      const std::string pair = emit("CompositeConstruct", "%u32x2", halves);
      code_ += fmt::format("%in{} = OpBitcast %u64 {}\n", i, pair);
    }
    std::string capabilities;
    for (const char* name : {"Int8", "Int16", "Int64", "Float16", "Float64", "DotProduct", "DotProductInputAll",
                             "DotProductInput4x8BitPacked", "GroupNonUniformArithmetic", "GroupNonUniformClustered",
                             "GroupNonUniformBallot", "GroupNonUniformShuffle"})
      capabilities += fmt::format("OpCapability {}\n", name);
    return {.capabilities = capabilities + "OpExtension \"SPV_KHR_integer_dot_product\"\n" +
                            "%glsl = OpExtInstImport \"GLSL.std.450\"",
            .declarations = R"(%bool = OpTypeBool
              %u8 = OpTypeInt 8 0
              %u16 = OpTypeInt 16 0
              %u64 = OpTypeInt 64 0
              %f16 = OpTypeFloat 16
              %f32 = OpTypeFloat 32
              %f64 = OpTypeFloat 64
              %u8x2 = OpTypeVector %u8 2
              %u8x4 = OpTypeVector %u8 4
              %u16x2 = OpTypeVector %u16 2
              %u32x2 = OpTypeVector %uint 2
              %subgroup = OpConstant %uint 3
              %Input = OpTypePointer Input %uint
              %index = OpVariable %Input Input
              %size = OpVariable %Input Input
              )" + constants_,
            .code = code_ + body + ending_,
            .decorations = "OpDecorate %index BuiltIn LocalInvocationIndex\nOpDecorate %size BuiltIn SubgroupSize",
            .groupSize = fmt::format("{} 1 1", kThreads),
            .interface = "%index %size"};
  }

  void check(const Program& program, const char* device, const DeviceOptions& options) const {
    std::vector<uint32_t> data(wordOf(kInputs + cases_.size(), 0));
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      for (uint32_t i = 0; i < kInputs; ++i) std::memcpy(&data[wordOf(i, thread)], &inputs[thread][i], 8);
    }
    data = run(Device(device, options), program, data);
    for (size_t i = 0; i < cases_.size(); ++i) {
      std::vector<uint64_t> found(kThreads);
      std::memcpy(found.data(), &data[wordOf(kInputs + i, 0)], 8 * found.size());
      for (uint32_t thread = 0; thread < kThreads; ++thread) {
        const std::optional<uint64_t> expected = cases_[i].definition(thread, data[0]);
        if (!expected || low(*expected, cases_[i].width) == found[thread]) continue;
        ADD_FAILURE() << fmt::format("{} in thread {} on {}, with waves of {} and {} bits: {:#x}, not {:#x}",
                                     cases_[i].name, thread, device, data[0], options.vectorBits, found[thread],
                                     low(*expected, cases_[i].width));
        break;
      }
    }
  }

  std::vector<Case> cases_;
  std::string constants_;
  std::string code_;
  std::string ending_;
  uint32_t values_ = 0;
};

TEST(SpirvNumbers, ArithmeticOnBytes) {
  using Result = std::optional<uint64_t>;
  using Binary = Result (*)(int a, int b);
  struct Row {
    const char* op;
    bool isSigned;
    Binary definition;
  };
  const Row rows[] = {{"IAdd", false, [](int a, int b) -> Result { return a + b; }},
                      {"ISub", false, [](int a, int b) -> Result { return a - b; }},
                      {"IMul", false, [](int a, int b) -> Result { return a * b; }},
                      {"UDiv", false, [](int a, int b) -> Result { return b != 0 ? a / b : 255; }},
                      {"UMod", false, [](int a, int b) -> Result { return b != 0 ? a % b : 255; }},
                      {"SDiv", true, [](int a, int b) { return b != 0 ? Result(a / b) : std::nullopt; }},
                      {"SRem", true, [](int a, int b) { return b != 0 ? Result(a % b) : std::nullopt; }},
                      {"SMod", true, [](int a, int b) { return b != 0 ? Result((a % b + b) % b) : std::nullopt; }},
                      {"ShiftLeftLogical", false, [](int a, int b) -> Result { return a << b % 8; }},
                      {"ShiftRightLogical", false, [](int a, int b) -> Result { return a >> b % 8; }},
                      {"ShiftRightArithmetic", true, [](int a, int b) -> Result { return a >> (b & 7); }},
                      {"ExtInst SMin", true, [](int a, int b) -> Result { return std::min(a, b); }},
                      {"ExtInst UMax", false, [](int a, int b) -> Result { return std::max(a, b); }}};
  Cases cases;
  const std::string a = cases.input(0, 8);
  const std::string both = a + " " + cases.input(1, 8);
  const auto byte = [&](uint32_t thread, size_t index, bool isSigned) {
    return static_cast<int>(extended(cases.inputs[thread][index], 8, isSigned));
  };
  for (const Row& row : rows) {
    const std::string op = row.op;
    const std::string value = op.starts_with("ExtInst")
                                  ? cases.emit("ExtInst", "%u8", "%glsl" + op.substr(7) + " " + both)
                                  : cases.emit(op, "%u8", both);
    cases.expect(op, value, 8, [&](uint32_t thread, uint32_t) {
      return row.definition(byte(thread, 0, row.isSigned), byte(thread, 1, row.isSigned));
    });
  }
  const auto ofOne = [&](const char* name, const std::string& value, unsigned width, bool isSigned,
                         uint64_t (*definition)(int)) {
    cases.expect(name, value, width, [=](uint32_t thread, uint32_t) { return definition(byte(thread, 0, isSigned)); });
  };
  const auto same = [](int x) -> uint64_t { return x; };
  ofOne("SConvert", cases.emit("SConvert", "%u64", a), 64, true, same);
  ofOne("SAbs", cases.emit("ExtInst", "%u8", "%glsl SAbs " + a), 8, true,
        [](int x) -> uint64_t { return std::abs(x); });
  ofOne("BitCount", cases.emit("BitCount", "%u8", a), 8, false,
        [](int x) -> uint64_t { return std::popcount(static_cast<unsigned>(x)); });
  ofOne("BitReverse", cases.emit("BitReverse", "%u8", a), 8, false,
        [](int x) -> uint64_t { return __builtin_bitreverse8(x); });
  ofOne("ConvertSToF", cases.emit("Bitcast", "%uint", cases.emit("ConvertSToF", "%f32", a)), 32, true,
        [](int x) -> uint64_t { return std::bit_cast<uint32_t>(static_cast<float>(x)); });
  for (const char* real : {"%f16", "%f32", "%f64"}) {
    ofOne("ConvertFToS", cases.emit("ConvertFToS", "%u8", cases.emit("ConvertSToF", real, a)), 8, true, same);
    ofOne("ConvertFToU", cases.emit("ConvertFToU", "%u8", cases.emit("ConvertUToF", real, a)), 8, false, same);
  }
  const std::string power = cases.emit("ExtInst", "%f64", "%glsl Ldexp " + cases.constant("%f64", 1) + " " + a);
  ofOne("Ldexp", cases.emit("Bitcast", "%u64", power), 64, true,
        [](int x) { return std::bit_cast<uint64_t>(std::ldexp(1.0, x)); });
  const std::string less = cases.emit("SLessThan", "%bool", both);
  cases.expect("SLessThan", cases.emit("Select", "%uint", less + " %1 %0"), 32,
               [&](uint32_t thread, uint32_t) { return byte(thread, 0, true) < byte(thread, 1, true); });
  const std::string bytes = cases.emit("Bitcast", "%u8x4", cases.input(0, 32));
  const std::string reversed = cases.emit("VectorShuffle", "%u8x4", bytes + " " + bytes + " 3 2 1 0");
  cases.expect("Bitcast", cases.emit("Bitcast", "%uint", reversed), 32,
               [&](uint32_t thread, uint32_t) { return __builtin_bswap32(cases.inputs[thread][0]); });
  cases.check();
}

struct Factors {
  const char* type;  ///< Null for a word that packs them.
  unsigned count;
  unsigned width;
};

/// Nothing if the sum of the products overflows before it saturates, which SPIR-V leaves undefined.
std::optional<uint64_t> dotProduct(const Inputs& in, std::string_view op, const Factors& factors, unsigned width) {
  const bool isSigned = op[0] == 'S';
  const Wide most = (Wide{1} << (width - isSigned)) - 1;
  const Wide least = isSigned ? -most - 1 : 0;
  Wide sum = 0;
  for (unsigned i = 0; i < factors.count; ++i) {
    sum += extended(in[0] >> i * factors.width, factors.width, isSigned) *
           extended(in[1] >> i * factors.width, factors.width, op.starts_with("SDot"));
  }
  if (!op.ends_with("AccSat")) return sum;
  if (sum < least || sum > most) return std::nullopt;
  return std::clamp(sum + extended(in[2], width, isSigned), least, most);
}

TEST(SpirvNumbers, DotProducts) {
  Cases cases;
  // Accumulators near both ends, so that many sums saturate.
  constexpr uint64_t kEnds[] = {0x7fffffff, 0x80000000, 0xffffffff, INT64_MAX, uint64_t{1} << 63, UINT64_MAX};
  for (uint32_t thread = 0; thread < kThreads; thread += 2) cases.inputs[thread][2] = kEnds[thread / 2 % 6] ^ thread;
  for (const Factors factors : {Factors{nullptr, 4, 8}, {"%u8x4", 4, 8}, {"%u8x2", 2, 8}, {"%u16x2", 2, 16}}) {
    std::string operands;
    for (const unsigned index : {0, 1}) {
      const std::string bits = cases.input(index, factors.count * factors.width);
      operands += (factors.type != nullptr ? cases.emit("Bitcast", factors.type, bits) : bits) + " ";
    }
    for (const std::string op : {"SDot", "UDot", "SUDot", "SDotAccSat", "UDotAccSat", "SUDotAccSat"}) {
      for (const unsigned width : {16, 32, 64}) {
        const std::string accumulator = op.ends_with("AccSat") ? cases.input(2, width) : "";
        const char* format = factors.type == nullptr ? " PackedVectorFormat4x8Bit" : "";
        cases.expect(
            fmt::format("{} of {} x {} bits, to {}", op, factors.count, factors.width, width),
            cases.emit(op, Cases::integer(width), operands + accumulator + format), width,
            [=, &cases](uint32_t thread, uint32_t) { return dotProduct(cases.inputs[thread], op, factors, width); });
      }
    }
  }
  cases.check();
}

struct Reduction {
  const char* op;
  bool isSigned;
  Wide (*combine)(Wide, Wide);
};

/// Of the values of the active threads from `first` to `last`. Nothing if there are none.
std::optional<uint64_t> reduce(const Cases& cases, const Reduction& reduction, unsigned width, int first, int last) {
  std::optional<Wide> total;
  for (int thread = first; thread <= last; ++thread) {
    if (!cases.active(thread)) continue;
    const Wide value = extended(cases.inputs[thread][0], width, reduction.isSigned);
    total = total ? reduction.combine(*total, value) : value;
  }
  return total;
}

/// `made` turns an operation's name and last operands into its result, as an integer of `resultWidth`.
void expectReductions(Cases& cases, const Reduction& reduction, unsigned width, unsigned resultWidth,
                      const std::function<std::string(const std::string& kind, const std::string& last)>& made) {
  const auto add = [&](const std::string& kind, uint32_t cluster, std::optional<int> lastFromOwn) {
    cases.expect(fmt::format("{} {} {} of {} bits", reduction.op, kind, cluster, resultWidth),
                 made(kind, cluster != 0 ? cases.constant("%uint", cluster) : ""), resultWidth,
                 [=, &cases](uint32_t thread, uint32_t waveSize) -> std::optional<uint64_t> {
                   if (!cases.active(thread) || cluster > waveSize) return std::nullopt;
                   const auto size = static_cast<int>(cluster != 0 ? cluster : waveSize);
                   const int first = static_cast<int>(thread) / size * size;
                   return reduce(cases, reduction, width, first,
                                 lastFromOwn ? static_cast<int>(thread) + *lastFromOwn : first + size - 1);
                 });
  };
  add("Reduce", 0, std::nullopt);
  add("InclusiveScan", 0, 0);
  add("ExclusiveScan", 0, -1);
  for (const uint32_t cluster : {1, 4, 32}) add("ClusteredReduce", cluster, std::nullopt);
}

constexpr auto kSum = [](Wide a, Wide b) { return a + b; };
constexpr auto kLeast = [](Wide a, Wide b) { return std::min(a, b); };
constexpr auto kMost = [](Wide a, Wide b) { return std::max(a, b); };

class SpirvSubgroups : public testing::TestWithParam<unsigned> {};

TEST_P(SpirvSubgroups, CombineAndExchangeEachWidth) {
  const unsigned width = GetParam();
  const std::string type = Cases::integer(width);
  Cases cases;
  const std::string value = cases.input(0, width);
  // Lanes are read while all are active.
  const std::string mirrored = cases.emit("GroupNonUniformShuffleXor", type, "%subgroup " + value + " %subgroup");
  cases.expect("ShuffleXor", mirrored, width, [&](uint32_t thread, uint32_t) { return cases.inputs[thread ^ 3][0]; });
  const std::string lane = cases.emit("UMod", "%uint", cases.input(1, 32) + " %waveSize");
  cases.expect("Shuffle", cases.emit("GroupNonUniformShuffle", type, "%subgroup " + value + " " + lane), width,
               [&](uint32_t thread, uint32_t size) {
                 return cases.inputs[thread / size * size + cases.inputs[thread][1] % size][0];
               });

  cases.diverge();
  for (const Reduction& reduction : {Reduction{"IAdd", false, kSum}, {"SMin", true, kLeast}, {"UMax", false, kMost}}) {
    expectReductions(cases, reduction, width, width, [&](const std::string& kind, const std::string& last) {
      return cases.emit(std::string("GroupNonUniform") + reduction.op, type,
                        fmt::format("%subgroup {} {} {}", kind, value, last));
    });
  }
  // Floats of four bits, whose sums are exact.
  const std::string real = fmt::format("%f{}", std::max(width, 16U));
  const std::string small =
      cases.emit("ConvertUToF", real, cases.emit("BitwiseAnd", type, value + " " + cases.constant(type, 15)));
  for (const Reduction& reduction : {Reduction{"FAdd", false, kSum}, {"FMax", false, kMost}}) {
    expectReductions(cases, reduction, 4, 32, [&](const std::string& kind, const std::string& last) {
      const std::string op = std::string("GroupNonUniform") + reduction.op;
      return cases.emit("ConvertFToU", "%uint",
                        cases.emit(op, real, fmt::format("%subgroup {} {} {}", kind, small, last)));
    });
  }
  cases.check({4, 32, 128});
}

INSTANTIATE_TEST_SUITE_P(Bits, SpirvSubgroups, testing::Values(8, 16, 32, 64));

}  // namespace
}  // namespace wavelane
