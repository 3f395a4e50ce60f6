// The loop for arithmetic whose operands and result each take one register.
#pragma once

#include "back/interp/machine/machine.h"
#include "back/interp/steps/steps.h"

namespace wavelane::interp {

/// Gives an arithmetic result the taints of its operands.
void passTaints(Strand& strand, const Site& site);

template <ir::Op op, uint32_t (*meaning)(uint32_t, uint32_t, uint32_t)>
const Step* byChunks(Strand& strand, const Step* step) {
  constexpr size_t kArity = ir::operandCount(op);
  const Register a = strand[step->in[0]];
  const Register b = kArity > 1 ? strand[step->in[1]] : a;
  const Register c = kArity > 2 ? strand[step->in[2]] : a;
  Register& result = strand[step->out];
  uint32_t* out = result.lanes;
  const uint32_t spread = a.spread | b.spread | c.spread;
  result.spread = spread;
  result.taint = 0;
  const uint32_t end = strand.active.end & spread;
  uint32_t first = strand.active.begin & spread;
  do {
    const uint32_t* x = a.from(first);
    const uint32_t* y = b.from(first);
    const uint32_t* z = c.from(first);
    uint32_t* chunk = out + first;
    FOR_CHUNK (i) chunk[i] = meaning(x[i], y[i], z[i]);
    first += kChunk;
  } while (first < end);
  if ((a.taint | b.taint | c.taint) != 0) [[unlikely]]
    passTaints(strand, *step->site);
  return step + 1;
}

}  // namespace wavelane::interp
