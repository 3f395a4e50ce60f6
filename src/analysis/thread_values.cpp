#include "analysis/thread_values.h"

#include <array>

#include "ir/fold.h"

namespace wavelane::analysis {
namespace {

using ir::Op;

constexpr unsigned kMaxDepth = 32;
constexpr size_t kMaxComputedScalars = size_t{1} << 20;

}  // namespace

Threads allThreads(const ir::Kernel& kernel) { return ~Threads() >> (Threads().size() - kernel.threadsPerGroup()); }

Threads ThreadValues::where(const ir::Value* condition, bool holds) {
  const std::span<const uint64_t> values = of(condition);
  Threads threads;
  for (size_t thread = 0; thread < values.size(); ++thread) threads[thread] = (values[thread] != 0) == holds;
  return threads;
}

std::span<const uint64_t> ThreadValues::find(const ir::Value* value, unsigned depth) {
  const auto [entry, isNew] = known_.try_emplace(value);
  std::vector<uint64_t>& values = entry->second;
  if (isNew && depth < kMaxDepth && computed_ < kMaxComputedScalars) {
    values = compute(*value, depth + 1);
    computed_ += values.size();
  }
  return values;
}

std::vector<uint64_t> ThreadValues::compute(const ir::Value& value, unsigned depth) {
  const uint32_t threads = kernel_.threadsPerGroup();
  const bool inFirstGroup = where_ == Where::FirstGroup;
  if (value.isConstant()) return std::vector<uint64_t>(threads, value.bits);
  const ir::Inst& def = *value.def;
  if (def.op == Op::GroupId && inFirstGroup) return std::vector<uint64_t>(threads, 0);

  std::vector<uint64_t> values;
  if (def.op == Op::LocalId || def.op == Op::LocalIndex) {
    const auto [x, y, z] = kernel_.entry.groupSize;
    for (uint32_t i = 0; i < threads; ++i)
      values.push_back(def.op == Op::LocalIndex ? i : Size3{i % x, i / x % y, i / x / y}[def.axis()]);
    return values;
  }
  if (!isArithmetic(def.op) || (isFloat(value.type) && !inFirstGroup)) return {};
  std::array<std::span<const uint64_t>, 3> operands;
  for (size_t i = 0; i < def.operands.size(); ++i) {
    operands[i] = find(def.operands[i], depth);
    if (operands[i].empty()) return {};
  }
  std::vector<uint64_t> bits(def.operands.size());
  for (size_t thread = 0; thread < threads; ++thread) {
    for (size_t i = 0; i < bits.size(); ++i) bits[i] = operands[i][thread];
    values.push_back(ir::fold(kernel_.floats, def.op, value.type, def.operandType(), bits));
  }
  return values;
}

}  // namespace wavelane::analysis
