#include "analysis/ranges.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <utility>

#include "ir/evaluate.h"

namespace wavelane::analysis {
namespace {

using namespace ir;

constexpr Range kAnyInteger{INT32_MIN, INT32_MAX, false};
// Each round without the guesses that failed may bring down others; the last makes none.
constexpr int kMostRounds = 6;

Range between(double low, double high) { return {low, high, false}; }
Range either(const Range& a, const Range& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.mayBeNan || b.mayBeNan};
}
Range product(const Range& a, const Range& b) {
  const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return between(low, high);
}
bool isNatural(const Range& range) { return range.low >= 0; }
bool isFinite(const Range& range) { return range.within(-FLT_MAX, FLT_MAX); }

// Leaves room for rounding, fusing and flushing, none of which changes a sign.
Range rounded(const Range& exact) {
  constexpr double kSlack = 0x1p-22;
  const auto flushed = [](double bound) { return std::abs(bound) < FLT_MIN ? 0 : bound; };
  const Range range = between(exact.low - std::abs(exact.low) * kSlack, exact.high + std::abs(exact.high) * kSlack);
  return isFinite(range) ? between(std::min(range.low, flushed(range.low)), std::max(range.high, flushed(range.high)))
                         : Range{};
}

Range computeFloat(const Inst& inst, const Range& a, const Range& b) {
  const bool finite = isFinite(a) && isFinite(b);
  const bool bothNan = a.mayBeNan && b.mayBeNan;
  switch (inst.op) {
    case Op::Saturate: return between(0, 1);
    case Op::FMin:
      return {std::min(a.low, b.low), std::min(a.mayBeNan ? INFINITY : a.high, b.mayBeNan ? INFINITY : b.high),
              bothNan};
    case Op::FMax:
      return {std::max(a.mayBeNan ? -INFINITY : a.low, b.mayBeNan ? -INFINITY : b.low), std::max(a.high, b.high),
              bothNan};
    case Op::FAdd: return finite ? rounded(between(a.low + b.low, a.high + b.high)) : Range{};
    case Op::FSub: return finite ? rounded(between(a.low - b.high, a.high - b.low)) : Range{};
    case Op::FMul: return finite ? rounded(product(a, b)) : Range{};
    case Op::FNeg: return {-a.high, -a.low, a.mayBeNan};
    case Op::FAbs: return {0, std::max(-a.low, a.high), a.mayBeNan};
    case Op::Floor:
    case Op::Ceil:
    case Op::Trunc:
    case Op::Round: return {std::floor(a.low), std::ceil(a.high), a.mayBeNan};
    case Op::SToF: return rounded(a);
    case Op::UToF:
      return inst.operands[0]->type != Type::I32 ? Range{} : isNatural(a) ? rounded(a) : between(0, 0x1p32);
    default: return {};
  }
}

}  // namespace

Ranges::Ranges(const Kernel& kernel, RangeOptions options)
    : kernel_(kernel),
      options_(std::move(options)),
      values_(kernel.valueCount()),
      operands_(kernel.instCount()),
      guesses_(kernel.valueCount()) {
  for (int round = 1; round == 1 || std::exchange(guessedWrong_, false); ++round) {
    if (round == kMostRounds) std::ranges::fill(guesses_, Guess{.mayFall = true, .mayRise = true});
    visit(kernel.body(), {});
  }
}

Range Ranges::of(const Value* value) const {
  if (!value->isConstant()) return values_[value->id];
  if (value->type == Type::I32) return between(static_cast<int32_t>(value->bits), static_cast<int32_t>(value->bits));
  const double number = value->type == Type::F32 ? floatValue(Type::F32, value->bits) : NAN;
  return std::isnan(number) ? Range{} : between(number, number);
}

Range Ranges::computeInteger(const Inst& inst, const Range& a, const Range& b) const {
  const auto scale = [&] { return std::exp2(inst.operands[1]->bits % 32); };
  const bool naturals = isNatural(a) && isNatural(b);
  const bool byConstant = inst.operands.size() == 2 && inst.operands[1]->isConstant();
  const auto lesserNatural = [&] {
    return between(0, std::min(isNatural(a) ? a.high : INFINITY, isNatural(b) ? b.high : INFINITY));
  };
  switch (inst.op) {
    case Op::IAdd: return between(a.low + b.low, a.high + b.high);
    case Op::ISub: return between(a.low - b.high, a.high - b.low);
    case Op::IMul: return product(a, b);
    case Op::Shl: return byConstant ? product(a, between(scale(), scale())) : kAnyInteger;
    case Op::AShr:
      return byConstant ? between(std::floor(a.low / scale()), std::floor(a.high / scale())) : either(a, between(0, 0));
    case Op::LShr:
      if (!byConstant) return isNatural(a) ? between(0, a.high) : kAnyInteger;
      return isNatural(a) ? between(std::floor(a.low / scale()), std::floor(a.high / scale()))
                          : between(0, std::floor(UINT32_MAX / scale()));
    case Op::UDiv:
    case Op::SDiv:
      return isNatural(a) && b.low > 0 ? between(std::floor(a.low / b.high), std::floor(a.high / b.low)) : kAnyInteger;
    case Op::URem: return b.low > 0 ? between(0, b.high - 1) : kAnyInteger;
    case Op::SRem: return b.low > 0 ? between(isNatural(a) ? 0 : 1 - b.high, b.high - 1) : kAnyInteger;
    case Op::And:
    case Op::UMin: return lesserNatural();
    case Op::Or:
    case Op::Xor:
      return naturals ? between(0, std::bit_ceil(static_cast<uint32_t>(std::max(a.high, b.high)) + 1) - 1)
                      : kAnyInteger;
    case Op::SMin: return between(std::min(a.low, b.low), std::min(a.high, b.high));
    case Op::UMax:
    case Op::SMax:
      return naturals || inst.op == Op::SMax ? between(std::max(a.low, b.low), std::max(a.high, b.high)) : kAnyInteger;
    case Op::FToS: return either(between(std::trunc(a.low), std::trunc(a.high)), between(0, 0));
    case Op::FToU: return between(0, std::max(0.0, std::trunc(a.high)));
    case Op::CountBits: return between(0, 64);
    case Op::WaveLane: return between(0, options_.mostLanes - 1);
    case Op::LocalId: return between(0, kernel_.entry.groupSize[inst.axis()] - 1);
    case Op::LocalIndex: return between(0, kernel_.threadsPerGroup() - 1);
    case Op::GroupId:
    case Op::GroupCount: return between(0, options_.mostGroups[inst.axis()]);
    case Op::RunEnd: return between(0, options_.mostGroups[0]);
    case Op::WaveIndex: return between(0, inst.waves() - 1);
    case Op::BufferSize: return between(0, INT32_MAX);
    case Op::TextureSize: return between(0, 1 << 30);
    case Op::TexelLoad: return inst.texelBytes() < 4 ? between(0, (1 << 8 * inst.texelBytes()) - 1) : kAnyInteger;
    default: return kAnyInteger;
  }
}

Range Ranges::compute(const Inst& inst) const {
  if (inst.op == Op::Select) {
    const Value* test = inst.operands[0];
    const bool holds = !test->isConstant() && test->def->op == Op::ULt && test->def->operands[0]->type == Type::I32 &&
                       of(test->def->operands[0]).within(0, of(test->def->operands[1]).low - 1);
    return holds ? of(inst.operands[1]) : either(of(inst.operands[1]), of(inst.operands[2]));
  }
  const auto& [a, b, c] = operands_[inst.id];
  return inst.result()->type == Type::F32 ? computeFloat(inst, a, b) : computeInteger(inst, a, b);
}

void Ranges::assume(const Value* condition, bool holds, Undo& undo) {
  if (condition->isConstant() || !options_.trusts(condition)) return;
  const Inst& test = *condition->def;
  if (test.op == Op::Not) return assume(test.operands[0], !holds, undo);
  if (test.op == (holds ? Op::And : Op::Or)) {
    for (const Value* operand : test.operands) assume(operand, holds, undo);
    return;
  }
  const bool isUnsigned = test.op == Op::ULt || test.op == Op::ULe;
  if ((!isUnsigned && test.op != Op::SLt && test.op != Op::SLe) || test.operands[0]->type != Type::I32) return;
  const Value* less = test.operands[holds ? 0 : 1];
  const Value* more = test.operands[holds ? 1 : 0];
  const double gap = (test.op == Op::ULt || test.op == Op::SLt) == holds ? 1 : 0;
  if (isUnsigned && !isNatural(of(more))) return;
  const auto narrow = [&](const Value* value, double low, double high) {
    const Range old = of(value);
    if (value->isConstant() || std::max(old.low, low) > std::min(old.high, high)) return;
    undo.emplace_back(value, old);
    values_[value->id] = between(std::max(old.low, low), std::min(old.high, high));
  };
  narrow(less, isUnsigned ? 0 : INT32_MIN, of(more).high - gap);
  narrow(more, of(less).low + gap, INT32_MAX);
}

void Ranges::visitLoop(const Inst& loop) {
  for (size_t i = 0; i < loop.parameters.size(); ++i) {
    const Value* parameter = loop.parameters[i];
    if (parameter->type != Type::I32) continue;
    Guess& guess = guesses_[parameter->id];
    const Range start = of(loop.operands[i]);
    guess.range = between(guess.mayFall ? INT32_MIN : start.low, guess.mayRise ? INT32_MAX : start.high);
    values_[parameter->id] = guess.range;
  }
  visit(loop.regions[0], {});
}

void Ranges::checkGuesses(const Inst& backEdge) {
  for (size_t i = 0; i < backEdge.operands.size(); ++i) {
    if (backEdge.operands[i]->type != Type::I32) continue;
    Guess& guess = guesses_[backEdge.target->parameters[i]->id];
    const Range next = of(backEdge.operands[i]);
    guess.mayFall |= next.low < guess.range.low;
    guess.mayRise |= next.high > guess.range.high;
    guessedWrong_ |= !next.within(guess.range.low, guess.range.high);
  }
}

void Ranges::visit(const Region& region, Undo undo) {
  for (const Inst* inst : region) {
    for (size_t i = 0; i < std::min<size_t>(3, inst->operands.size()); ++i)
      operands_[inst->id][i] = of(inst->operands[i]);
    for (const Value* result : inst->results) {
      const bool known =
          result->type == inst->result()->type && (result->type == Type::I32 || result->type == Type::F32);
      const Range range = known ? compute(*inst) : Range{};
      values_[result->id] = result->type == Type::I32 && !range.within(INT32_MIN, INT32_MAX) ? kAnyInteger : range;
    }
    if (inst->op == Op::Loop) visitLoop(*inst);
    for (const Value* parameter : inst->parameters) {
      if (inst->op == Op::Function && parameter->type == Type::I32) values_[parameter->id] = kAnyInteger;
    }
    if (inst->op == Op::Block || inst->op == Op::Function) visit(inst->regions[0], {});
    for (size_t arm = 0; inst->op == Op::If && arm < 2; ++arm) {
      Undo assumed;
      assume(inst->condition(), arm == 0, assumed);
      visit(inst->regions[arm], std::move(assumed));
    }
    for (size_t arm = 0; inst->op == Op::If && arm < 2; ++arm) {
      const Inst& first = *inst->regions[arm].front();
      if (first.op == Op::Break && first.target != inst) assume(inst->condition(), arm != 0, undo);
    }
    if (inst->op == Op::Continue) checkGuesses(*inst);
  }
  for (auto entry = undo.rbegin(); entry != undo.rend(); ++entry) values_[entry->first->id] = entry->second;
}

uint32_t knownAlignment(const ir::Value* value, int depth) {
  constexpr uint32_t kMost = 16;
  if (value->isConstant()) return 1U << std::countr_zero(value->bits | kMost);
  if (depth == 0) return 1;
  const ir::Inst& def = *value->def;
  const auto operand = [&](size_t index) { return knownAlignment(def.operands[index], depth - 1); };
  switch (def.op) {
    case Op::IAdd:
    case Op::ISub:
    case Op::Or:
    case Op::UMin: return std::min(operand(0), operand(1));
    case Op::Select: return std::min(operand(1), operand(2));
    case Op::And: return std::max(operand(0), operand(1));
    case Op::IMul: return std::min(operand(0) * operand(1), kMost);
    case Op::Shl: return std::min(operand(0) << std::min<uint64_t>(def.operands[1]->bits % 32, 4), kMost);
    default: return 1;
  }
}

}  // namespace wavelane::analysis
