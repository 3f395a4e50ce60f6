// Arithmetic, with the meaning that ir/meaning.h gives it, and the spreading of taint through it.
//
// Operations on 32 bits run in vector loops over whole chunks, inactive lanes included. That is safe because every
// operation is defined for every input, and a result's inactive lanes are never read. Where all the operands are
// uniform, one chunk serves.
#include <cmath>

#include "back/interp/machine/machine.h"
#include "back/interp/steps/steps.h"
#include "ir/meaning.h"

namespace wavelane::interp {
namespace {

using ir::Op;
using ir::Type;

bool isFromTap(const Strand& strand, Taint taint) {
  const ir::Inst* origin = taint != 0 ? strand.group.program.originOf(taint).inst : nullptr;
  return origin != nullptr && origin->hint == ir::Hint::Tap;
}

/// The result's taint in one lane. An operand that cannot change the result does not count.
Taint taintOfResult(Strand& strand, const Site& site, uint32_t lane) {
  const Op op = site.inst->op;
  const auto taint = [&](size_t operand) { return strand.taintOf(strand[site.operands[operand].low], lane); };
  const auto value = [&](size_t operand) { return strand.read(site.operands[operand], lane); };
  if (op == Op::Select) return taint(0) != 0 ? taint(0) : taint(value(0) != 0 ? 1 : 2);
  if (op == Op::And || op == Op::Or || op == Op::IMul) {
    const uint64_t decisive = op == Op::Or ? allBits(site.inst->result()->type) : 0;
    if ((taint(0) == 0 && value(0) == decisive) || (taint(1) == 0 && value(1) == decisive)) return 0;
  }
  for (size_t operand = 0; operand < site.operands.size(); ++operand) {
    // A sampler gives some texels no weight.
    const bool isFactor = (op == Op::FMul || op == Op::Fma) && operand < 2;
    if (isFactor && isFromTap(strand, taint(operand)) && value(1 - operand) == 0) continue;
    if (taint(operand) != 0) return taint(operand);
  }
  return 0;
}

/// `(old & ~field) | bits` sets a bit-field. Taint is kept by word, so the word counts as set from then on.
bool clearsField(const ir::Inst& inst) {
  if (inst.op != Op::And || !isInteger(inst.result()->type) || !inst.b()->isConstant()) return false;
  const uint64_t field = ~inst.b()->bits & allBits(inst.result()->type);
  return field != 0 && std::has_single_bit((field >> std::countr_zero(field)) + 1);
}

[[gnu::noinline]] void passTaints(Strand& strand, const Site& site) {
  if (std::ranges::none_of(site.operands, [&](Slot operand) { return strand.isTainted(strand[operand.low]); })) return;
  Register& out = strand[site.results[0].low];
  const ir::Inst* cleared = site.inst->op == Op::Or ? site.inst->a()->def : nullptr;
  const bool setsField = cleared != nullptr && clearsField(*cleared);
  for (uint32_t lane : strand.lanes()) {
    strand.setTaint(
        out, lane,
        setsField ? strand.taintOf(strand[site.operand(ir::Role::B).low], lane) : taintOfResult(strand, site, lane));
  }
}

template <Op op, Type to, Type from>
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
    FOR_CHUNK (i) chunk[i] = ir::meaning<op, to, from>(x[i], y[i], z[i]);
    first += kChunk;
  } while (first < end);
  if ((a.taint | b.taint | c.taint) != 0) [[unlikely]]
    passTaints(strand, *step->site);
  return step + 1;
}

const Step* byLanes(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  std::array<std::array<Register, 2>, 3> in;
  uint32_t spread = 0;
  for (size_t i = 0; i < in.size(); ++i) {
    const Slot slot = site.operands[std::min(i, site.operands.size() - 1)];
    in[i] = {strand[slot.low], strand[slot.high]};
    spread |= in[i][0].spread | in[i][1].spread;
  }
  const auto compute = [&in, meaning = site.meaning](uint32_t lane) {
    const auto read = [&](size_t i) { return in[i][0][lane] | uint64_t{in[i][1][lane]} << 32; };
    return meaning(read(0), read(1), read(2));
  };
  const Slot out = site.results[0];
  if (spread == 0) {
    const uint64_t value = compute(0);
    strand[out.low].fill(static_cast<uint32_t>(value));
    strand[out.high].fill(static_cast<uint32_t>(value >> 32));
  } else {
    strand.overwrite(out);
    for (uint32_t lane : strand.lanes()) strand.write(out, lane, compute(lane));
  }
  passTaints(strand, site);
  return step + 1;
}

/// Whether a condition is true in every active lane.
[[gnu::always_inline]] inline bool holdsEverywhere(const Register& condition, const Mask& active) {
  if (condition.uniform()) return condition[0] != 0;
  uint32_t failing = 0;
  for (uint32_t first = active.begin; first < active.end; first += kChunk)
    failing |= lanesOtherThan(condition.lanes + first, 1) & active.chunk(first);
  return failing == 0;
}

/// Follows the comparison of an inner index with its count: see ir::Hint::ReadIndex.
const Step* checkIndex(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  Register& inRange = strand[site.results[0].low];
  if (holdsEverywhere(inRange, strand.active)) return step + 1;
  for (uint32_t lane : strand.lanes()) {
    if (inRange[lane] != 0) continue;
    if (site.inst->hint == ir::Hint::WriteIndex) {
      strand.report(Problem::InnerWrite, site, lane);
    } else if (strand.taintOf(inRange, lane) == 0) {
      strand.setTaint(inRange, lane, taintAt(site.origin, strand[site.operand(ir::Role::A).low][lane]));
    }
  }
  return step + 1;
}

constexpr bool isPlain(Type type) { return type == Type::Bool || bitWidth(type) == 32; }

/// Division and the functions of the C library work on one lane at a time, so they are spared the inactive ones.
constexpr bool vectorises(Op op, Type to, Type from) {
  return isPlain(to) && isPlain(from) && !has(op, ir::kDivides) && (op == Op::Rsqrt || !has(op, ir::kApproximate));
}

}  // namespace

ScalarMeaning scalarMeaning(Op op, Type to, Type from) {
  ScalarMeaning found = nullptr;
  ir::withMeaning(op, to, from, [&]<Op code, Type result, Type operand> {
    found = [](uint64_t a, uint64_t b, uint64_t c) -> uint64_t {
      using Word = ir::Word<operand>;
      return ir::meaning<code, result, operand>(static_cast<Word>(a), static_cast<Word>(b), static_cast<Word>(c));
    };
  });
  return found;
}

ScalarMeaning combineMeaning(ir::Combine combine, Type type) {
  if (combine == ir::Combine::Exchange) return [](uint64_t, uint64_t value, uint64_t) { return value; };
  if (combine == ir::Combine::CompareExchange) {
    return [](uint64_t old, uint64_t value, uint64_t comparand) { return old == comparand ? value : old; };
  }
  return scalarMeaning(ir::operationOf(combine, type), type, type);
}

Handler arithmeticHandler(const ir::Inst& inst) {
  Handler found = byLanes;
  ir::withMeaning(inst.op, inst.result()->type, inst.operandType(), [&]<Op code, Type to, Type from> {
    if constexpr (vectorises(code, to, from)) found = vectorised<byChunks<code, to, from>>();
  });
  return found;
}

Handler indexCheckHandler() { return vectorised<checkIndex>(); }

const Step* markNans(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const Type type = site.inst->result()->type;
  for (const Slot result : site.results) {
    for (uint32_t lane : strand.lanes()) {
      const uint64_t bits = bitWidth(type) == 64 ? strand.read(result, lane) : strand[result.low][lane];
      if (!std::isnan(ir::floatValue(type, bits)) || strand.taintOf(strand[result.low], lane) != 0) continue;
      strand.setTaint(strand[result.low], lane, site.origin);
    }
  }
  return step + 1;
}

}  // namespace wavelane::interp
