// Walks the kernel in program order. In an arm of an If, and after an If that leaves, a comparison narrows what it
// compares. A loop's parameter gets a guess, which the back edge checks; the walk repeats until every guess has held.
#include "analysis/ranges.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace wavelane::analysis {
namespace {

using namespace ir;

// Each round without the guesses that failed may bring down others; the last makes none.
constexpr int kMostRounds = 6;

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
  return value->isConstant() ? Range::ofConstant(*value) : values_[value->id];
}

bool Ranges::surelyHolds(const Value* condition) const {
  if (!isFrom(condition, Op::ULt)) return false;
  const Inst& test = *condition->def;
  return of(test.a()).within(0, of(test.b()).low - 1);
}

Range Ranges::compute(const Inst& inst) const {
  if (inst.op == Op::Select && surelyHolds(inst.condition())) return of(inst.ifTrue());
  return rangeOfResult(kernel_, inst, operands_[inst.id], options_.limits);
}

void Ranges::assume(const Value* condition, bool holds, Undo& undo) {
  if (condition->isConstant() || !options_.trusts(condition)) return;
  const Inst& test = *condition->def;
  if (test.op == Op::Not) return assume(test.a(), !holds, undo);
  if (test.op == (holds ? Op::And : Op::Or)) {
    for (const Value* operand : test.operands) assume(operand, holds, undo);
    return;
  }
  const bool isUnsigned = test.op == Op::ULt || test.op == Op::ULe;
  if ((!isUnsigned && test.op != Op::SLt && test.op != Op::SLe) || test.a()->type != Type::I32) return;
  const Value* less = holds ? test.a() : test.b();
  const Value* more = holds ? test.b() : test.a();
  const double gap = (test.op == Op::ULt || test.op == Op::SLt) == holds ? 1 : 0;
  if (isUnsigned && !of(more).isNatural()) return;
  const auto narrow = [&](const Value* value, double low, double high) {
    const Range old = of(value);
    if (value->isConstant() || std::max(old.low, low) > std::min(old.high, high)) return;
    undo.emplace_back(value, old);
    values_[value->id] = Range::between(std::max(old.low, low), std::min(old.high, high));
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
    guess.range = Range::between(guess.mayFall ? INT32_MIN : start.low, guess.mayRise ? INT32_MAX : start.high);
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
    for (const Value* result : inst->results)
      values_[result->id] = result->type == inst->result()->type ? compute(*inst) : Range::any(result->type);
    for (const Value* parameter : inst->parameters) values_[parameter->id] = Range::any(parameter->type);
    if (inst->op == Op::Loop) visitLoop(*inst);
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
    case Op::Shl: return std::min(operand(0) << std::min<uint64_t>(def.b()->bits % 32, 4), kMost);
    default: return 1;
  }
}

}  // namespace wavelane::analysis
