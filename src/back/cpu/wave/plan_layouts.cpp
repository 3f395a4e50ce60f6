#include "back/cpu/wave/plan_layouts.h"

#include <bit>

#include "back/cpu/wave/queries.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

constexpr unsigned kMinWidth = 4;

size_t sizeOf(Inst& inst) {
  size_t size = 0;
  walk(inst, [&](const Inst& nested) { size += has(nested.op, kResource) ? 8 : 1; });
  return size;
}

/// How much an index grows with the thread's x in its group, as far as sums and products by constants show.
uint64_t stepAlongX(const Value* index, unsigned depth = 8) {
  if (index->isConstant() || depth == 0) return 0;
  const Inst& def = *index->def;
  if (def.op == Op::LocalId) return def.axis() == 0 ? 1 : 0;
  if (def.op == Op::IAdd) return stepAlongX(def.a(), depth - 1) + stepAlongX(def.b(), depth - 1);
  return def.op == Op::IMul && def.b()->isConstant() ? stepAlongX(def.a(), depth - 1) * def.b()->bits : 0;
}

// An inner loop is usually one chain of dependent instructions, which leaves the processor idle unless several
// registers run through it side by side. In straight code successive steps overlap by themselves, so a second
// register only saves a tenth in scalar work, which is worth its compile time in a small kernel.
unsigned chooseParts(const Kernel& kernel, const Target& target) {
  constexpr size_t kMaxKernelSize = 1600;
  constexpr size_t kMaxLoopSize = 400;
  constexpr size_t kMaxDoubledSize = 240;
  size_t carried = 0;
  size_t loopSize = 0;
  ir::walk(kernel.body(), [&](Inst& inst) {
    if (inst.op != Op::Loop || contains(inst, isGroupSync)) return;
    carried = std::max(carried, inst.parameters.size());
    loopSize = std::max(loopSize, sizeOf(inst));
  });
  const size_t size = sizeOf(*kernel.root);
  if (loopSize == 0) return size <= kMaxDoubledSize ? 2 : 1;
  unsigned parts = 4;
  while (parts > 1 && (parts * size > kMaxKernelSize || parts * loopSize > kMaxLoopSize ||
                       parts * (carried + 2) > target.registers)) {
    parts /= 2;
  }
  return parts;
}

}  // namespace

Layouts planLayouts(const Kernel& kernel, const Target& target, unsigned waveSize, bool waits, bool resumable) {
  const unsigned x = kernel.entry.groupSize[0];
  const unsigned threads = kernel.threadsPerGroup();
  const unsigned rows = threads / x;
  const auto uses = [&](auto matches) { return contains(*kernel.root, matches); };

  Layout linear = {.registers = target.registers, .rowThreads = x, .rowSlots = x, .rows = rows};
  const bool usesWaves = uses(seesWave);
  if (usesWaves || waits) {
    linear.lanes = usesWaves ? waveSize : std::clamp(std::bit_ceil(threads), kMinWidth, waveSize);
    linear.width = std::min(target.width, linear.lanes);
    return {linear, linear};
  }
  const unsigned wanted = target.width * chooseParts(kernel, target);
  linear.width = std::clamp(std::bit_ceil(threads), kMinWidth, target.width);
  linear.lanes = std::clamp(std::bit_ceil(threads), linear.width, wanted);
  // In a matrix product each x reads its own row of a tile. More rows of threads in a register then mean fewer of
  // those.
  const auto readsTileByRows = [&](const Inst& inst) {
    constexpr uint64_t kLeastRow = 4;
    const bool isTile = inst.op == Op::Load && isIn(kernel, inst, Space::GroupShared);
    return isTile && kernel.variables[inst.object].components > 1 && stepAlongX(inst.element()) >= kLeastRow;
  };
  const bool rowsMatter =
      rows == 1 ? threads < wanted : x == 1 || uses([](const Inst& inst) { return inst.op == Op::LocalId; });
  if (!rowsMatter || resumable || uses(readsTileByRows)) return {linear, linear};

  // The groups of a pack interleave their groupshared memory, which is dense only within one register.
  const bool shares = uses([&](const Inst& inst) { return isIn(kernel, inst, Space::GroupShared); });
  const unsigned packSlots = shares ? target.width : std::max(target.width, wanted / std::bit_floor(rows));
  Layout packed = linear;
  packed.width = target.width;
  packed.groups = std::max(1U, packSlots / x);
  packed.rowSlots = roundUp(packed.groups * x, target.width);
  packed.lanes = std::min(wanted, std::bit_ceil(packed.rowSlots * rows));
  if (packed.groups > 1) packed.rowSlots = std::bit_ceil(packed.rowSlots);
  return {linear, packed};
}

}  // namespace wavelane::cpu
