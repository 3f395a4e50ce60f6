#include "back/cpu/wave/layout.h"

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

// An inner loop is usually one chain of dependent instructions, which leaves the processor idle unless several
// registers run through it side by side. In straight code successive steps overlap by themselves, so a second
// register only saves a tenth in scalar work, which is worth its compile time in a small kernel.
unsigned chooseParts(const Kernel& kernel, const Target& target) {
  constexpr size_t kMaxKernelSize = 1600;
  constexpr size_t kMaxLoopSize = 400;
  constexpr size_t kMaxDoubledSize = 160;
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

bool mayWaitForGroups(const Kernel& kernel) {
  const std::vector<uint32_t> uses = countUses(kernel);
  const auto seesOtherGroups = [&](const Inst& inst) {
    if (!has(inst.op, kResource) || !has(inst.op, kReads)) return false;
    if (inst.op == Op::Increment || inst.op == Op::Decrement) return false;
    return has(inst.op, kAtomic) ? uses[inst.result()->id] != 0 : kernel.resource(inst).coherent;
  };
  return contains(*kernel.root,
                  [&](const Inst& inst) { return inst.op == Op::Loop && contains(inst, seesOtherGroups); });
}

Layouts::Layouts(const Kernel& kernel, const Target& target, unsigned waveSize) {
  const unsigned x = kernel.entry.groupSize[0];
  const unsigned threads = kernel.threadsPerGroup();
  const unsigned rows = threads / x;
  const auto uses = [&](auto matches) { return contains(*kernel.root, matches); };

  linear_ = {.registers = target.registers, .rowThreads = x, .rowSlots = x, .rows = rows};
  if (uses([](const Inst& inst) { return has(inst.op, kWave); })) {
    linear_.lanes = waveSize;
    linear_.width = std::min(target.width, waveSize);
    packed_ = linear_;
    return;
  }
  const unsigned wanted = target.width * chooseParts(kernel, target);
  linear_.width = std::clamp(std::bit_ceil(threads), kMinWidth, target.width);
  linear_.lanes = std::clamp(std::bit_ceil(threads), linear_.width, wanted);
  packed_ = linear_;
  const bool rowsMatter =
      rows == 1 ? threads < wanted : x == 1 || uses([](const Inst& inst) { return inst.op == Op::LocalId; });
  if (!rowsMatter || mayWaitForGroups(kernel)) return;

  // The groups of a pack interleave their groupshared memory, which is dense only within one register.
  const bool shares = uses([&](const Inst& inst) { return isIn(kernel, inst, Space::GroupShared); });
  const unsigned packSlots = shares ? target.width : std::max(target.width, wanted / std::bit_floor(rows));
  packed_.width = target.width;
  packed_.groups = std::max(1U, packSlots / x);
  packed_.rowSlots = roundUp(packed_.groups * x, target.width);
  packed_.lanes = std::min(wanted, std::bit_ceil(packed_.rowSlots * rows));
  if (packed_.groups > 1) packed_.rowSlots = std::bit_ceil(packed_.rowSlots);
}

Layout Layouts::choose(uint32_t groupsInX) const {
  const auto slots = [&](const Layout& layout) {
    return divideUp(groupsInX, layout.groups) * layout.steps() * layout.lanes;
  };
  // Whole rows make memory access dense, which is worth idle lanes; and a narrow register is no quicker than a wide
  // one.
  if (slots(packed_) / packed_.width > 2 * slots(linear_) / linear_.width || (groupsInX == 1 && packed_.groups > 1)) {
    return linear_;
  }
  Layout layout = packed_;
  layout.partialPacks = groupsInX % layout.groups != 0;
  return layout;
}

}  // namespace wavelane::cpu
