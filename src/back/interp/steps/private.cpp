// Moves between registers, and private variables, which are runs of registers.
//
// A move must *blend*, which keeps the inactive lanes of its target, only if those lanes may still be read. Otherwise
// it *replaces* the whole register, so that a uniform value stays uniform.
#include <cstring>

#include "back/interp/machine/machine.h"
#include "back/interp/steps/steps.h"
#include "support/check.h"

namespace wavelane::interp {
namespace {

void copyChunks(uint32_t* to, const uint32_t* from, uint32_t begin, uint32_t end) {
#pragma GCC unroll 1
  for (uint32_t first = begin; first < end; first += kChunk)
    std::memcpy(to + first, from + first, kChunk * sizeof(uint32_t));
}

[[gnu::always_inline]] inline void blendChunks(uint32_t* to, const uint32_t* from, uint32_t spread, const Mask& mask) {
  for (uint32_t first = mask.begin; first < mask.end; first += kChunk) {
    const uint32_t bits = mask.chunk(first);
    const uint32_t* source = from + (first & spread);
    uint32_t* target = to + first;
    FOR_CHUNK (i) target[i] ^= (target[i] ^ source[i]) & ((bits & kLaneBits[i]) != 0 ? ~0U : 0);
  }
}

void replace(const Strand& strand, Register& to, const Register& from) {
  const Mask& active = strand.active;
  copyChunks(to.lanes, from.lanes, active.begin & from.spread, from.uniform() ? kChunk : active.end);
  if (from.taint == kMixedTaint)
    copyChunks(to.lanes + strand.width, from.lanes + strand.width, active.begin, active.end);
  to.spread = from.spread;
  to.taint = from.taint;
}

[[gnu::always_inline]] inline void blend(const Strand& strand, Register& to, const Register& from) {
  if (!to.uniform() || !from.uniform() || to[0] != from[0])
    blendChunks(to.widen(strand.width), from.lanes, from.spread, strand.active);
  if (from.taint == kMixedTaint) {
    blendChunks(strand.taintsOf(to), from.lanes + strand.width, Register::kVarying, strand.active);
  } else if (from.taint != to.taint) {
    std::array<Taint, kChunk> taints;
    taints.fill(from.taint);
    blendChunks(strand.taintsOf(to), taints.data(), 0, strand.active);
  }
}

template <Move kind, bool consumes>
const Step* move(Strand& strand, const Step* step) {
  Register& to = strand[step->out];
  Register& from = strand[step->in[0]];
  if (kind == Move::Open) to.owners = strand.active.count;
  const bool othersOwnIt = kind == Move::Assign && to.owners != strand.active.count;
  const bool othersHaveSetIt = kind == Move::Merge && strand.masks[step->mask].count != 0;
  if (othersOwnIt || othersHaveSetIt) {
    blend(strand, to, from);
  } else if (consumes) {
    std::swap(to.lanes, from.lanes);
    to.spread = from.spread;
    to.taint = from.taint;
    from.taint = 0;
  } else {
    replace(strand, to, from);
  }
  return step + 1;
}

template <Move kind>
Handler handlerOf(bool consumes) {
  return consumes ? vectorised<move<kind, true>>() : vectorised<move<kind, false>>();
}

/// The registers that an access means.
struct Elements {
  [[gnu::always_inline]] Elements(Strand& strand, const Site& site)
      : layout(strand.group.program.variables[site.inst->object]),
        first(&strand[layout.base + site.inst->component() * layout.planesPerComponent]),
        index(strand[site.operand(ir::Role::Element).low]) {
    strand.useAddress(site, 1);
  }

  /// Whether every lane means one element, which is in range.
  bool isOne() const { return index.uniform() && index[0] < layout.count; }
  Register* of(uint32_t lane) const {
    return index[lane] < layout.count ? first + size_t{index[lane]} * layout.planes : nullptr;
  }

  const VariableLayout& layout;
  Register* first;
  Register index;
};

const Step* load(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const Elements elements(strand, site);
  for (size_t word = 0; word < site.words.size(); ++word) {
    Register& out = strand[site.words[word]];
    if (elements.isOne()) {
      replace(strand, out, elements.of(0)[word]);
      continue;
    }
    uint32_t* lanes = out.overwrite();
    for (uint32_t lane : strand.lanes()) {
      if (const Register* element = elements.of(lane)) {
        lanes[lane] = element[word][lane];
        strand.setTaint(out, lane, strand.taintOf(element[word], lane));
      } else {
        lanes[lane] = 0;
        strand.setTaint(out, lane, taintAt(site.origin, elements.index[lane]));
      }
    }
  }
  return step + 1;
}

const Step* store(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const Elements elements(strand, site);
  for (size_t word = 0; word < site.words.size(); ++word) {
    const Register& value = strand[site.words[word]];
    if (elements.isOne()) {
      Register& to = elements.of(0)[word];
      if (to.owners == strand.active.count) {
        replace(strand, to, value);
      } else {
        blend(strand, to, value);
      }
      continue;
    }
    for (uint32_t lane : strand.lanes()) {
      if (Register* element = elements.of(lane)) {
        element[word].widen(strand.width)[lane] = value[lane];
        strand.setTaint(element[word], lane, strand.taintOf(value, lane));
      } else if (word == 0) {
        strand.report(Problem::WildWrite, site, lane);
      }
    }
  }
  return step + 1;
}

/// A Declare of a variable whose other lanes may still be read.
const Step* forget(Strand& strand, const Step* step) {
  const VariableLayout& layout = strand.group.program.variables[step->site->inst->object];
  Register& unset = strand[Program::kDiscard];
  unset.fill(0);
  for (uint32_t i = 0; i < layout.count * layout.planes; ++i) {
    unset.taint = taintAt(layout.unset, i / layout.planes);
    blend(strand, strand[layout.base + i], unset);
  }
  return step + 1;
}

const Step* openVariable(Strand& strand, const Step* step) {
  const VariableLayout layout = strand.group.program.variables[step->in[0]];
  Register* next = &strand[layout.base];
  for (uint32_t element = 0; element < layout.count; ++element) {
    for (uint32_t plane = 0; plane < layout.planes; ++plane, ++next) {
      next->fill(0);
      next->taint = taintAt(layout.unset, element);
      next->owners = strand.active.count;
    }
  }
  return step + 1;
}

}  // namespace

Handler moveHandler(Move move, bool consumes) {
  switch (move) {
    case Move::Replace: return handlerOf<Move::Replace>(consumes);
    case Move::Open: return handlerOf<Move::Open>(consumes);
    case Move::Assign: return handlerOf<Move::Assign>(consumes);
    default: return handlerOf<Move::Merge>(consumes);
  }
}

Handler openHandler() { return vectorised<openVariable>(); }

Handler privateHandler(ir::Op op) {
  require(op != ir::Op::Atomic, "an atomic on a private variable");
  if (op == ir::Op::Declare) return forget;
  return op == ir::Op::Load ? vectorised<load>() : vectorised<store>();
}

}  // namespace wavelane::interp
