// Loads, stores and atomics on buffers and textures, and their counters and sizes.
//
// Lanes that chose different views, or that stray, would put a whole access on its general path. So a step makes one
// part of its lanes active at a time, and most of them still take the fast path.
#include <cstring>

#include "back/interp/machine/machine.h"
#include "back/interp/steps/steps.h"
#include "back/interp/steps/view_access.h"
#include "back/interp/steps/views.h"
#include "support/check.h"

namespace wavelane::interp {
namespace {

using ir::Op;

/// Calls `visit(view, lanes)` for each run of active lanes that chose the same view.
template <class Visitor>
void forEachView(Strand& strand, const Site& site, Visitor visit) {
  const Register& index = strand[site.operand(ir::Role::ArrayIndex).low];
  for (Lanes rest = strand.lanes(); !rest.empty();) {
    const uint32_t view = index[rest[0]];
    size_t count = index.uniform() ? rest.size() : 1;
    while (count < rest.size() && index[rest[count]] == view) ++count;
    visit(view, rest.first(count));
    rest = rest.subspan(count);
  }
}

/// Returns whether every lane has the same address.
bool beginAccess(Strand& strand, const Site& site) {
  const uint32_t operands = site.addressOperands;
  strand.useAddress(site, operands);
  if (site.access.ordered) strand.group.takeTurn();
  return std::all_of(site.operands.begin(), site.operands.begin() + operands,
                     [&](Slot slot) { return strand[slot.low].uniform(); });
}

/// Calls `visit(view)` for each run of chunks that chose the same view, with only those lanes active. Returns false,
/// with nothing done, if the lanes of some chunk disagree.
template <class Visitor>
[[gnu::always_inline]] inline bool forEachViewOfChunks(Strand& strand, const Register& index, Visitor visit) {
  Mask rest = strand.active;
  const auto others = [&](uint32_t first) {
    return rest.chunk(first) != 0 ? lanesOtherThan(index.lanes + first, index[rest.next(first)]) : 0;
  };
  if (rest.select(others).count != 0) return false;
  while (rest.count != 0) {
    const uint32_t view = index[rest.first()];
    uint32_t end = rest.begin;
    while (end < rest.end && rest.chunk(end) != 0 && index[rest.next(end)] == view) end += kChunk;
    const Mask run = rest.select([&](uint32_t first) { return first < end ? ~0U : 0; });
    strand.withOnly(run, [&] { visit(view); });
    rest.remove(run);
  }
  return true;
}

/// The general path.
template <class Addressing, class Unit>
[[gnu::noinline]] void loadByLanes(Strand& strand, const Site& site) {
  forEachView(strand, site, [&](uint32_t view, Lanes lanes) {
    ViewAccess<Addressing, Unit> access(strand, site, view);
    access.load(lanes, 1);
    access.check(lanes);
  });
}

/// For active lanes that all have one address.
template <class Addressing, class Unit>
[[gnu::always_inline]] inline void loadOnce(Strand& strand, const Site& site, uint32_t view) {
  const Lanes first = strand.lanes().first(1);
  ViewAccess<Addressing, Unit> access(strand, site, view);
  access.load(first, strand.active.count);
  access.checkReaders();
  for (RegisterId word : site.words) {
    const Taint taint = strand.taintOf(strand[word], first[0]);
    strand[word].fill(strand[word][first[0]]);
    strand[word].taint = taint;
  }
}

/// For active lanes that all chose one view. The fast path fills whole chunks, so the strays come after it.
template <class Addressing, class Unit>
void loadFromView(Strand& strand, const Site& site, uint32_t view) {
  Offsets offsets;
  if (ViewAccess<Addressing, Unit>(strand, site, view).loadAll(offsets)) return;
  const Mask strays = strand.active.select([&](uint32_t first) { return ~lanesOtherThan(&offsets[first], kStray); });
  Mask others = strand.active;
  others.remove(strays);
  if (others.count != 0)
    strand.withOnly(others, [&] { vectorised<loadFromView<Addressing, Unit>>()(strand, site, view); });
  strand.withOnly(strays, [&] { loadByLanes<Addressing, Unit>(strand, site); });
}

template <class Addressing, class Unit>
const Step* load(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const bool uniform = beginAccess(strand, site);
  for (RegisterId word : site.words) strand[word].overwrite();
  const Register& index = strand[step->in[0]];
  const auto loadFrom = [&](uint32_t view) { vectorised<loadFromView<Addressing, Unit>>()(strand, site, view); };
  if (uniform) {
    loadOnce<Addressing, Unit>(strand, site, index[0]);
  } else if (index.uniform()) {
    loadFrom(index[0]);
  } else if (!forEachViewOfChunks(strand, index, loadFrom)) {
    loadByLanes<Addressing, Unit>(strand, site);
  }
  return step + 1;
}

/// For active lanes that all chose one view.
template <class Addressing, class Unit>
void storeToView(Strand& strand, const Site& site, uint32_t view) {
  ViewAccess<Addressing, Unit> access(strand, site, view);
  access.useValues(strand.lanes());
  access.store(access.storeMost());
}

template <class Addressing, class Unit>
const Step* store(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  beginAccess(strand, site);
  const Register& index = strand[step->in[0]];
  const auto storeTo = [&](uint32_t view) { vectorised<storeToView<Addressing, Unit>>()(strand, site, view); };
  if (index.uniform()) {
    storeTo(index[0]);
  } else if (!forEachViewOfChunks(strand, index, storeTo)) {
    forEachView(strand, site, [&](uint32_t view, Lanes lanes) {
      ViewAccess<Addressing, Unit> access(strand, site, view);
      access.useValues(lanes);
      access.store(lanes);
    });
  }
  return step + 1;
}

/// Constants are read often, and nearly always at one plain address. This does not serve Vulkan's uniform buffers,
/// which are memory like any other.
const Step* loadConstants(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const auto isPlain = [&](RegisterId id) { return strand[id].uniform() && strand[id].taint == 0; };
  const host::Descriptor& descriptor = descriptorOf(strand, site, strand[step->in[0]][0]);
  const uint64_t offset = strand[step->in[2]][0];
  if (!std::ranges::all_of(step->in, isPlain) || offset % 4 != 0 || offset + site.bytes > descriptor.size) {
    return load<BufferAddressing, uint32_t>(strand, step);
  }
  for (size_t word = 0; word < site.words.size(); ++word) {
    uint32_t value = 0;
    std::memcpy(&value, descriptor.data + offset + 4 * word, 4);
    strand[site.words[word]].fill(value);
  }
  return step + 1;
}

template <class Addressing, class Unit>
const Step* atomic(Strand& strand, const Step* step) {
  beginAccess(strand, *step->site);
  strand.overwrite(step->site->results[0]);
  forEachView(strand, *step->site, [&](uint32_t view, Lanes lanes) {
    ViewAccess<Addressing, Unit>(strand, *step->site, view).atomic(lanes);
  });
  return step + 1;
}

const Step* count(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  strand.useAddress(site, 1);
  strand.group.takeTurn();
  uint32_t* out = strand[step->out].overwrite();
  HappensBefore& order = strand.group.order;
  order.timeline(Memory::Resources).noteAccess();
  const bool isFlag = order.isFlag(site.access);
  forEachView(strand, site, [&](uint32_t view, Lanes lanes) {
    const host::Descriptor& descriptor = descriptorOf(strand, site, view);
    for (uint32_t lane : lanes) {
      out[lane] = 0;
      if (descriptor.counter == nullptr) continue;
      const uint32_t before = *descriptor.counter;
      const uint32_t after = site.inst->op == Op::Increment ? before + 1 : before - 1;
      *descriptor.counter = after;
      out[lane] = site.inst->op == Op::Increment ? before : after;
      if (isFlag) {
        order.readFlag({descriptor.counter, Memory::Resources}, site.access);
        order.writeFlag({descriptor.counter, Memory::Resources}, site.access, lane);
      }
      if (out[lane] < descriptor.size) continue;
      if (Incident* incident = strand.report(Problem::Counter, site, lane)) incident->size = {descriptor.size, before};
    }
  });
  return step + 1;
}

const Step* size(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  strand.useAddress(site, site.operands.size());
  const Register view = strand[site.operand(ir::Role::ArrayIndex).low];
  const Register level = strand[site.operands.back().low];
  const auto sizesAt = [&](uint32_t lane) -> std::array<uint32_t, 4> {
    const host::Descriptor& descriptor = descriptorOf(strand, site, view[lane]);
    if (site.inst->op == Op::BufferSize) return {descriptor.size};
    const host::Mip& mip = descriptor.mips[std::min(level[lane], host::kMaxMips)];
    return {mip.width, mip.height, mip.depth, descriptor.mipCount};
  };
  if (view.uniform() && level.uniform()) {
    const std::array<uint32_t, 4> sizes = sizesAt(0);
    for (size_t i = 0; i < site.results.size(); ++i) strand[site.results[i].low].fill(sizes[i]);
    return step + 1;
  }
  for (const Slot result : site.results) strand[result.low].overwrite();
  const auto give = [&](Lanes alike) {
    const std::array<uint32_t, 4> sizes = sizesAt(alike[0]);
    for (size_t i = 0; i < site.results.size(); ++i) {
      uint32_t* out = strand[site.results[i].low].lanes;
      for (uint32_t lane : alike) out[lane] = sizes[i];
    }
  };
  forEachView(strand, site, [&](uint32_t /*view*/, Lanes lanes) {
    if (level.uniform() || site.inst->op == Op::BufferSize) return give(lanes);
    for (size_t i = 0; i < lanes.size(); ++i) give(lanes.subspan(i, 1));
  });
  return step + 1;
}

template <class Addressing, class Unit>
Handler accessHandler(Op op) {
  if (has(op, ir::kAtomic)) return atomic<Addressing, Unit>;
  return has(op, ir::kReads) ? vectorised<load<Addressing, Unit>>() : vectorised<store<Addressing, Unit>>();
}

}  // namespace

Handler resourceHandler(const Site& site) {
  const ir::Inst& inst = *site.inst;
  if (inst.op == Op::BufferLoad && site.resource->kind == ResourceKind::ConstantBuffer && site.scalarBytes >= 4 &&
      site.unwritten == 0)
    return vectorised<loadConstants>();
  switch (inst.op) {
    case Op::BufferLoad:
    case Op::BufferStore:
    case Op::BufferAtomic:
      if (site.scalarBytes == 1) return accessHandler<BufferAddressing, uint8_t>(inst.op);
      return site.scalarBytes == 2 ? accessHandler<BufferAddressing, uint16_t>(inst.op)
                                   : accessHandler<BufferAddressing, uint32_t>(inst.op);
    case Op::TexelLoad:
    case Op::TexelStore:
    case Op::TextureAtomic:
      if (site.bytes == 1) return accessHandler<TexelAddressing, uint8_t>(inst.op);
      return site.bytes == 2 ? accessHandler<TexelAddressing, uint16_t>(inst.op)
                             : accessHandler<TexelAddressing, uint32_t>(inst.op);
    case Op::Increment:
    case Op::Decrement: return count;
    case Op::BufferSize:
    case Op::TextureSize: return size;
    default: internalError("the interpreter needs its textures lowered");
  }
}

}  // namespace wavelane::interp
