// Random kernels must compute the same before and after optimisation, and stay valid after every pass.
#include <gtest/gtest.h>

#include <random>

#include "ir/builder.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "passes/one_thread.h"
#include "passes/passes.h"

namespace wavelane::ir {
namespace {

constexpr uint32_t kWords = 16;

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {
    b_.precise = true;
    around_.push_back(kernel.root);
    statements(4, 8);
    for (uint32_t i = 0; i < 4; ++i) output(b_.u32(i), load());
    b_.exit(kernel.root);
  }

  Kernel kernel = parse(R"(
    kernel "random" 8 1 1
    resource @data structured u32 1 4 writable
    variable $a private u32 2
    variable $b private u32 2
    variable $short private u32 2 x 3
    variable $long private u32 2 x 6
    variable $table constant u32 2 x 2 = 3, 1, 4, 15)");

 private:
  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }
  template <class T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  Value* index(uint32_t variable) {
    const uint32_t count = kernel.variables[variable].count();
    if (count > 1 && below(8) == 0) return b_(Op::And, integer(1), b_.u32(7));
    return count > 1 && !counters_.empty() && below(2) == 0 ? counters_.back() : b_.u32(below(count));
  }

  Value* load() {
    const uint32_t variable = below(5);
    Value* element = index(variable);
    return b_.load(variable, element, 0, 2)[below(2)];
  }

  Value* leaf() {
    switch (below(7)) {
      case 0:
      case 1: return b_.u32(oneOf<uint32_t>({0, 1, 2, 3, 4, 7, 8, 31, 33, 255, 0x80000000, ~0U}));
      case 2: return b_.emit(Op::LocalIndex, {}, {Type::I32})->result();
      case 3: return b_.emit(Op::BufferLoad, {b_.u32(0), b_.u32(below(kWords)), b_.u32(0)}, {Type::I32})->result();
      case 4: return counters_.empty() ? load() : counters_[below(counters_.size())];
      default: return load();
    }
  }

  Value* integer(int depth) {
    using enum Op;
    if (depth == 0) return leaf();
    switch (below(12)) {
      case 0: return b_.op(Select, {condition(depth - 1), integer(depth - 1), integer(0)});
      case 1: return b_(Not, integer(depth - 1));
      case 2: return b_.convert(FToS, Type::I32, real(depth - 1));
      case 3: return leaf();
      default: break;
    }
    const Op op = oneOf({IAdd, IAdd, IAdd, ISub, ISub, IMul, UDiv, URem, SDiv, SRem,
                         And,  Or,   Xor,  Shl,  LShr, AShr, SMin, SMax, UMin, UMax});
    return b_.op(op, {integer(depth - 1), integer(below(2) == 0 ? 0 : depth - 1)});
  }

  Value* real(int depth) {
    using enum Op;
    if (below(4) == 0) return b_.f32(oneOf({0.0F, -0.0F, 1.0F, -1.0F, 4.0F, 3.0F}));
    if (depth == 0) return b_.convert(oneOf({SToF, UToF}), Type::F32, leaf());
    if (below(3) == 0) return b_.op(oneOf({FNeg, FAbs, Floor, Saturate}), {real(depth)});
    return b_.op(oneOf({FAdd, FSub, FMul, FDiv}), {real(depth), real(depth - 1)});
  }

  Value* condition(int depth) {
    using enum Op;
    switch (depth == 0 ? 4 : below(8)) {
      case 0: return b_(Not, condition(depth - 1));
      case 1: return b_.op(oneOf({And, Or, Xor, IEq, INe}), {condition(depth - 1), condition(depth - 1)});
      case 2: return b_.op(Select, {condition(0), condition(0), condition(0)});
      case 3: return b_.op(oneOf({FEq, FNe, FLt, FLe}), {real(0), real(0)});
      default: return b_.op(oneOf({IEq, INe, SLt, SLe, ULt, ULe}), {integer(depth), integer(0)});
    }
  }

  void output(Value* where, Value* value) { b_.emit(Op::BufferStore, {b_.u32(0), where, b_.u32(0), value}); }

  Builder::Body nested(int depth) {
    return [this, depth](Inst* construct) {
      around_.push_back(construct);
      statements(depth - 1, below(4));
      around_.pop_back();
      return Values{};
    };
  }

  void loop(int depth) {
    Value* limit = below(3) == 0 ? b_(Op::And, leaf(), b_.u32(3)) : b_.u32(below(5));
    b_.loop({b_.u32(0)}, [&](Inst* loop) {
      counters_.push_back(loop->parameters[0]);
      around_.push_back(loop);
      b_.exitIf(b_(Op::Not, b_(Op::ULt, counters_.back(), limit)), loop);
      b_.block(nested(depth));
      around_.pop_back();
      counters_.pop_back();
      return Values{b_(Op::IAdd, loop->parameters[0], b_.u32(1))};
    });
  }

  void statements(int depth, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
      const uint32_t variable = below(4);
      switch (below(depth == 0 ? 5 : 10)) {
        case 0: output(b_.u32(variable + 4), integer(3)); break;
        case 1: leave(); break;
        case 5:
        case 6: b_.branch(condition(1), nested(depth), nested(depth)); break;
        case 7: b_.block(nested(depth)); break;
        case 8:
        case 9: loop(depth); break;
        default: b_.store(variable, index(variable), {integer(static_cast<int>(below(3)))}, below(2));
      }
    }
  }

  void leave() {
    Inst* target = below(2) == 0 ? around_.back() : around_[below(around_.size())];
    if (around_.size() > 1 && below(4) == 0) return b_.exit(target);
    b_.exitIf(condition(1), target);
  }

  Region& clearedBody() const { return kernel.body() = {}; }

  std::mt19937 random_;
  Builder b_{kernel, clearedBody()};
  std::vector<Inst*> around_;
  Values counters_;
};

void expectSameResults(const Kernel& original, const Kernel& changed, uint32_t seed) {
  validate(changed);
  std::mt19937 random(seed);
  for (uint32_t id = 0; id < 8; id += 3) {
    std::vector<uint32_t> words(kWords);
    for (uint32_t& word : words) word = random() % 2 == 0 ? random() % 5 : random();
    ASSERT_EQ(OneThread(original, words, id).memory, OneThread(changed, words, id).memory)
        << "seed " << seed << "\n"
        << print(original) << "\nbecame\n"
        << print(changed);
  }
}

constexpr uint32_t kSeeds = 300;

TEST(RandomKernels, OptimizeKeepsResults) {
  for (uint32_t seed = 0; seed < kSeeds && !HasFailure(); ++seed) {
    const Generator generator(seed);
    Kernel kernel = generator.kernel.clone();
    for (int call = 0; call < 2; ++call) {
      passes::optimize(kernel);
      expectSameResults(generator.kernel, kernel, seed);
    }
    EXPECT_EQ(print(parse(print(kernel))), print(kernel));
  }
}

TEST(RandomKernels, PassesWorkInAnyOrder) {
  using namespace passes;
  const std::function<bool(Kernel&)> all[] = {promoteVariables,
                                              simplify,
                                              simplify,
                                              structureExits,
                                              findTables,
                                              indexBySelects,
                                              numberValues,
                                              removeDeadCode,
                                              hoistInvariants,
                                              [](Kernel& kernel) { return flattenBranches(kernel); },
                                              [](Kernel& kernel) { return unrollLoops(kernel); }};
  for (uint32_t seed = kSeeds; seed < 2 * kSeeds && !HasFailure(); ++seed) {
    const Generator generator(seed);
    Kernel kernel = generator.kernel.clone();
    std::mt19937 random(seed);
    for (int step = 0; step < 12; ++step) {
      all[random() % std::size(all)](kernel);
      validate(kernel);
    }
    expectSameResults(generator.kernel, kernel, seed);
  }
}

}  // namespace
}  // namespace wavelane::ir
