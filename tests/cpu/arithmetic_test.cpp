// Random formulas over every arithmetic operation and type, whose machine code must agree with ir::evaluate.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>

#include "back/cpu/cpu.h"
#include "ir/builder.h"
#include "ir/evaluate.h"
#include "ir/text.h"
#include "ir/validate.h"

namespace wavelane::ir {
namespace {

constexpr uint32_t kThreads = 64;
constexpr size_t kOperations = 60;

/// A value, and its bits in each thread; none where the IR leaves them open.
struct Known {
  Value* value;
  std::array<std::optional<uint64_t>, kThreads> bits;
};

bool isNan(Type type, uint64_t bits) { return isFloat(type) && std::isnan(floatValue(type, bits)); }

std::optional<uint64_t> expected(Op op, Type to, Type from, const std::vector<uint64_t>& in) {
  // A NaN's sign and payload are open.
  if ((op == Op::Bitcast || op == Op::PackHalf) && isNan(from, in[0])) return {};
  const uint64_t result = evaluate(op, to, from, in);
  if (!isFloat(to) || !isFloat(from)) return result;
  // So are which zero is the least, whether what rounds up from a denormal is flushed, and whether x * 1 and the like
  // are.
  const double magnitude = std::abs(floatValue(to, result));
  const auto isDenormal = [&](uint64_t bits) {
    return from == Type::F32 && std::fpclassify(static_cast<float>(floatValue(from, bits))) == FP_SUBNORMAL;
  };
  const auto isNeutral = [&](uint64_t bits) {
    return floatValue(from, bits) == 0 || std::abs(floatValue(from, bits)) == 1;
  };
  const bool passesOn =
      op == Op::FMin || op == Op::FMax || (std::ranges::any_of(in, isDenormal) && std::ranges::any_of(in, isNeutral));
  if ((magnitude == 0 && passesOn) || (magnitude == FLT_MIN && to == Type::F32)) return {};
  return result;
}

class Formulas {
 public:
  explicit Formulas(uint32_t seed) : random_(seed) {
    kernel.body().clear();
    b_.precise = true;
    thread_.value = b_.dispatchId(0);
    for (uint32_t i = 0; i < kThreads; ++i) thread_.bits[i] = i;
    // Without doubles the processor flushes denormals; with them the code does.
    types_ = seed % 2 == 0 ? kTypeCount : kTypeCount - 1;
    while (results.size() < kOperations) addOperation();
    b_.exit(kernel.root);
  }

  Kernel kernel = parse(R"(
    kernel "formulas" 32 1 1
    resource @in structured u64 1 8
    resource @out structured u64 1 8 writable)");
  std::vector<uint64_t> inputs;
  std::vector<Known> results;

 private:
  uint64_t below(uint64_t limit) { return random_() % limit; }

  uint64_t edgeValue(Type type) {
    if (isFloat(type) && below(2) == 0) {
      constexpr double kNumbers[] = {0,      0.5,     1,        1.5,      2.5,      3,      41,
                                     65504,  65520,   0x1p15,   0x1p16,   0x1p31,   0x1p32, 0x1p63,
                                     0x1p64, 0x1p-24, 0x1p-126, 0x1p-130, INFINITY, NAN};
      return floatBits(type, kNumbers[below(std::size(kNumbers))] * (below(3) == 0 ? -1 : 1));
    }
    const uint64_t power = uint64_t{1} << below(bitWidth(type));
    const uint64_t choices[] = {below(9), below(70), -below(9), power, power - 1, -power, random_(), random_()};
    return choices[below(std::size(choices))] & allBits(type);
  }

  Known leaf(Type type) {
    const uint64_t kind = below(4);
    if (kind == 0 && type == Type::I32) return thread_;
    Known known{};
    known.bits.fill(edgeValue(type));
    if (kind == 1) {
      known.value = b_.constant(type, *known.bits[0]);
      return known;
    }
    const bool uniform = kind == 2;
    Value* element = b_(Op::IAdd, uniform ? b_.u32(0) : thread_.value, b_.u32(inputs.size()));
    for (std::optional<uint64_t>& bits : known.bits) {
      if (!uniform) bits = edgeValue(type);
      inputs.push_back(*bits);
    }
    const Type stored = type == Type::Bool ? Type::I32 : type;
    known.value = b_.emit(Op::BufferLoad, {b_.u32(0), element, b_.u32(0)}, {stored})->result();
    if (type == Type::Bool) known.value = b_(Op::INe, known.value, b_.u32(0));
    return known;
  }

  Known operand(Type type) {
    for (size_t i = results.size(); i-- > 0;) {
      if (results[i].value->type == type && below(3) == 0) return results[i];
    }
    return leaf(type);
  }

  void addOperation() {
    const auto op = static_cast<Op>(below(std::size(kOps)));
    if (!isArithmetic(op) || has(op, kApproximate)) return;
    const auto from = static_cast<Type>(below(types_));
    std::vector<Type> accepted;
    for (size_t i = 0; i < types_; ++i) {
      if (accepts(op, static_cast<Type>(i), from)) accepted.push_back(static_cast<Type>(i));
    }
    if (accepted.empty()) return;
    const Type to = accepted[below(accepted.size())];

    std::vector<Known> operands;
    Values values;
    for (size_t i = 0; i < operandCount(op); ++i)
      values.push_back(operands.emplace_back(operand(op == Op::Select && i == 0 ? Type::Bool : from)).value);
    Known result = {b_.emit(op, values, {to})->result()};
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      std::vector<uint64_t> in;
      for (const Known& known : operands) {
        if (known.bits[thread]) in.push_back(*known.bits[thread]);
      }
      if (in.size() == operands.size()) result.bits[thread] = expected(op, to, from, in);
    }
    Value* element = b_(Op::IAdd, thread_.value, b_.u32(results.size() * kThreads));
    Value* stored = to == Type::Bool ? b_(Op::Select, result.value, b_.u32(1), b_.u32(0)) : result.value;
    b_.emit(Op::BufferStore, {b_.u32(0), element, b_.u32(0), stored})->object = 1;
    results.push_back(result);
  }

  std::mt19937_64 random_;
  Builder b_{kernel};
  Known thread_{};
  size_t types_;
};

std::vector<uint64_t> run(Formulas& formulas, unsigned vectorBits) {
  std::vector<uint64_t> out(formulas.results.size() * kThreads);
  const auto describe = [](std::vector<uint64_t>& words) {
    return host::Descriptor{.data = reinterpret_cast<std::byte*>(words.data()),
                            .size = static_cast<uint32_t>(words.size())};
  };
  const host::Descriptor descriptors[] = {describe(formulas.inputs), describe(out)};
  const host::Binding bindings[] = {{&descriptors[0], 1}, {&descriptors[1], 1}};
  const std::atomic<bool> cancel;
  Workers workers(1);
  cpu::Executable(formulas.kernel.clone(), {.vectorBits = vectorBits}).run({bindings, {2, 1, 1}, &cancel}, workers);
  return out;
}

class Arithmetic : public testing::TestWithParam<unsigned> {};

// --gtest_repeat with --gtest_shuffle goes on to other formulas.
TEST_P(Arithmetic, MachineCodeAgreesWithTheDefinitions) {
  constexpr uint32_t kKernels = 20;
  const uint32_t first = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() * kKernels : 0;
  for (uint32_t seed = first; seed < first + kKernels; ++seed) {
    Formulas formulas(seed);
    validate(formulas.kernel);
    const std::vector<uint64_t> out = run(formulas, GetParam());
    for (size_t i = 0; i < out.size(); ++i) {
      const Known& known = formulas.results[i / kThreads];
      const uint64_t wanted = known.bits[i % kThreads].value_or(out[i]);
      if (out[i] == wanted || (isNan(known.value->type, out[i]) && isNan(known.value->type, wanted))) continue;
      const std::string note = fmt::format("<<< thread {} has {:#x}, not {:#x}", i % kThreads, out[i], wanted);
      FAIL() << "seed " << seed << "\n"
             << print(formulas.kernel, [&](const Inst& inst) { return &inst == known.value->def ? note : ""; });
    }
  }
}

// Each exact result lies just past a tie, which a first rounding would land on.
TEST_P(Arithmetic, NarrowResultsAreRoundedOnceAndInline) {
  Kernel kernel = parse(R"(
    kernel "ties" 1 1 1
    resource @words structured u64 1 8 writable
    %a:f16, %b:f16, %c:f16 = bufferload @words 0, 0, 0
    %half:f16 = fma %a, %b, %c
    bufferstore @words 0, 4, 0, %half
    %x:f32, %y:f32 = bufferload @words 0, 1, 0
    %z:f32 = bufferload @words 0, 2, 0
    %single:f32 = fma %x, %y, %z
    bufferstore @words 0, 5, 0, %single
    %double:f64 = bufferload @words 0, 3, 0
    %narrowed:f16 = fconvert %double
    bufferstore @words 0, 6, 0, %narrowed)");
  const cpu::Options options = {.vectorBits = GetParam()};
  EXPECT_EQ(cpu::list(kernel.clone(), options, cpu::Listing::Llvm).find("wavelaneEvaluate"), std::string::npos);

  const auto half = [](double number) { return floatBits(Type::F16, number); };
  const auto single = [](double number) { return floatBits(Type::F32, number); };
  // 3 * 683 is 2^11 + 1, and 97 * 172961 is 2^24 + 1.
  std::array<uint64_t, 7> words = {half(3) | half(683) << 16 | half(0x1p-24) << 32, single(97) | single(172961) << 32,
                                   single(0x1p-60), floatBits(Type::F64, 2049 + 0x1p-30)};
  const host::Descriptor descriptor = {.data = reinterpret_cast<std::byte*>(words.data()), .size = words.size()};
  const host::Binding binding = {&descriptor, 1};
  const std::atomic<bool> cancel;
  Workers workers(1);
  cpu::Executable(std::move(kernel), options).run({&binding, {1, 1, 1}, &cancel}, workers);
  EXPECT_EQ(words[4], half(2050));
  EXPECT_EQ(words[5], single(0x1p24 + 2));
  EXPECT_EQ(words[6], half(2050));
}

INSTANTIATE_TEST_SUITE_P(Bits, Arithmetic, testing::Values(128, 256, 512), testing::PrintToStringParamName());

}  // namespace
}  // namespace wavelane::ir
