#include "back/spirv/ranges.h"

#include <algorithm>
#include <bit>

namespace wavelane::spirv {
namespace {

using ir::Op;

constexpr int kDepth = 7;
constexpr int kFactsRead = 12;
constexpr uint32_t kMaxGroups = 65535;
constexpr uint32_t kMaxWaveSize = 128;

/// Unknown if the ends wrap differently.
Range between(uint64_t low, uint64_t high) {
  return low >> 32 == high >> 32 ? Range{static_cast<uint32_t>(low), static_cast<uint32_t>(high)} : Range{};
}

bool isNatural(Range range) { return range.high <= INT32_MAX; }

bool leaves(const ir::Region& arm, const ir::Inst& branch) { return arm.size() == 1 && arm.back()->target != &branch; }

Range combine(Op op, Range x, Range y) {
  const auto ones = static_cast<uint32_t>((uint64_t{1} << std::bit_width(x.high | y.high)) - 1);
  const bool shifts = y.high < 32;
  switch (op) {
    case Op::IAdd: return between(uint64_t{x.low} + y.low, uint64_t{x.high} + y.high);
    case Op::ISub: return between(uint64_t{x.low} - y.high, uint64_t{x.high} - y.low);
    case Op::IMul: return between(uint64_t{x.low} * y.low, uint64_t{x.high} * y.high);
    case Op::Shl: return shifts ? between(uint64_t{x.low} << y.low, uint64_t{x.high} << y.high) : Range{};
    case Op::AShr:
      if (!isNatural(x)) return {};
      [[fallthrough]];
    case Op::LShr: return shifts ? Range{x.low >> y.high, x.high >> y.low} : Range{0, x.high};
    case Op::SDiv:
    case Op::UDiv:
      if (y.low == 0 || (op == Op::SDiv && !(isNatural(x) && isNatural(y)))) return {};
      return {x.low / y.high, x.high / y.low};
    case Op::SRem:
    case Op::URem:
      if (y.low == 0 || (op == Op::SRem && !(isNatural(x) && isNatural(y)))) return {};
      return {0, std::min(x.high, y.high - 1)};
    case Op::And: return {0, std::min(x.high, y.high)};
    case Op::Or:
    case Op::Xor: return {0, ones};
    case Op::SMin:
      if (!isNatural(x) || !isNatural(y)) return {};
      [[fallthrough]];
    case Op::UMin: return {std::min(x.low, y.low), std::min(x.high, y.high)};
    case Op::SMax:
      if (!isNatural(x) && !isNatural(y)) return {};
      return {0, std::min<uint32_t>(std::max(x.high, y.high), INT32_MAX)};
    case Op::UMax: return {std::max(x.low, y.low), std::max(x.high, y.high)};
    default: return {};
  }
}

}  // namespace

Ranges::Ranges(const ir::Kernel& kernel)
    : kernel_(kernel), factsAt_(kernel.instCount()), continues_(kernel.instCount()) {
  collect(kernel.body(), nullptr);
}

void Ranges::collect(const ir::Region& region, const Fact* facts) {
  for (const ir::Inst* inst : region) {
    factsAt_[inst->id] = facts;
    if (inst->op == Op::Continue) continues_[inst->target->id] = inst;
    if (inst->op != Op::If) {
      for (const ir::Region& nested : inst->regions) collect(nested, facts);
      continue;
    }
    const Fact* whenTrue = assume(inst->operands[0], true, facts);
    const Fact* whenFalse = assume(inst->operands[0], false, facts);
    collect(inst->regions[0], whenTrue);
    collect(inst->regions[1], whenFalse);
    if (leaves(inst->regions[0], *inst)) facts = whenFalse;
    if (leaves(inst->regions[1], *inst)) facts = whenTrue;
  }
}

const Ranges::Fact* Ranges::assume(const ir::Value* condition, bool holds, const Fact* facts, int depth) {
  const ir::Inst* def = condition->def;
  if (def == nullptr || depth == 0) return facts;
  if (def->op == Op::Not) return assume(def->operands[0], !holds, facts, depth - 1);
  if (def->op == (holds ? Op::And : Op::Or)) {
    return assume(def->operands[1], holds, assume(def->operands[0], holds, facts, depth - 1), depth - 1);
  }
  const bool orders = def->op == Op::ULt || def->op == Op::ULe || def->op == Op::SLt || def->op == Op::SLe;
  return orders && def->operands[0]->type == ir::Type::I32 ? &facts_.emplace_back(Fact{def, holds, facts}) : facts;
}

Range Ranges::at(const ir::Inst& inst, const ir::Value* value) const { return of(value, factsAt_[inst.id], kDepth); }

Range Ranges::of(const ir::Value* value, const Fact* facts, int depth) const {
  if (value->isConstant()) return between(value->bits, value->bits);
  if (depth <= 0) return {};
  Range range = defined(value, facts, depth - 1);
  int read = 0;
  for (const Fact* fact = facts; fact != nullptr && ++read <= kFactsRead; fact = fact->earlier) {
    range = narrowed(range, value, *fact, depth - 3);
  }
  return range;
}

Range Ranges::defined(const ir::Value* value, const Fact* facts, int depth) const {
  const ir::Inst& def = *value->def;
  const auto operand = [&](size_t index) { return of(def.operands[index], facts, depth); };
  switch (def.op) {
    case Op::LocalId: return {0, kernel_.entry.groupSize[def.immediate] - 1};
    case Op::LocalIndex: return {0, kernel_.threadsPerGroup() - 1};
    case Op::GroupId:
    case Op::GroupCount: return {0, kMaxGroups};
    case Op::WaveLane: return {0, kMaxWaveSize - 1};
    case Op::Loop: return ofParameter(value, depth);
    case Op::Select: {
      const Range x = operand(1);
      const Range y = operand(2);
      return {std::min(x.low, y.low), std::max(x.high, y.high)};
    }
    default: return def.op <= Op::UMax && def.operands.size() == 2 ? combine(def.op, operand(0), operand(1)) : Range{};
  }
}

/// A parameter that only ever shrinks, or that counts up from a natural number while it is less than some bound.
Range Ranges::ofParameter(const ir::Value* parameter, int depth) const {
  const ir::Inst& loop = *parameter->def;
  const size_t index = std::ranges::find(loop.parameters, parameter) - loop.parameters.begin();
  if (index == loop.parameters.size() || continues_[loop.id] == nullptr) return {};
  const ir::Inst& back = *continues_[loop.id];
  const ir::Inst* step = back.operands[index]->def;
  if (step == nullptr || step->op > Op::UMax || step->operands[0] != parameter) return {};

  const Range start = of(loop.operands[index], factsAt_[loop.id], depth);
  if (step->op == Op::LShr || (step->op == Op::AShr && isNatural(start))) return {0, start.high};
  if (step->op != Op::IAdd || !step->operands[1]->is(1) || !isNatural(start)) return {};
  for (const Fact* fact = factsAt_[back.id]; fact != factsAt_[loop.id]; fact = fact->earlier) {
    const bool less = fact->comparison->op == (fact->holds ? Op::SLt : Op::SLe);
    if (less && fact->comparison->operands[fact->holds ? 0 : 1] == parameter) return {start.low, INT32_MAX};
  }
  return {};
}

Range Ranges::narrowed(Range range, const ir::Value* value, const Fact& fact, int depth) const {
  const ir::Inst& comparison = *fact.comparison;
  const ir::Value* smaller = comparison.operands[fact.holds ? 0 : 1];
  const ir::Value* larger = comparison.operands[fact.holds ? 1 : 0];
  if (value != smaller && value != larger) return range;

  const Range other = of(value == smaller ? larger : smaller, fact.earlier, depth);
  const uint32_t gap = (comparison.op == Op::ULt || comparison.op == Op::SLt) == fact.holds ? 1 : 0;
  if (comparison.op == Op::SLt || comparison.op == Op::SLe) {
    if (!isNatural(other) || (value == smaller && !isNatural(range))) return range;
    range.high = std::min<uint32_t>(range.high, INT32_MAX);
  }
  if (value == smaller) {
    range.high = std::min(range.high, other.high - gap);
  } else {
    range.low = std::max(range.low, other.low + gap);
  }
  return {std::min(range.low, range.high), range.high};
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

}  // namespace wavelane::spirv
