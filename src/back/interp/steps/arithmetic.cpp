// Arithmetic, with the meaning that ir/meaning.h gives it, and the spreading of taint through it.
//
// Most operations run in vector loops over whole chunks, inactive lanes included. That is safe because every
// operation is defined for every input, and a result's inactive lanes are never read. Where all the operands are
// uniform, one chunk serves.
#include <cmath>

#include "back/interp/steps/chunks.h"
#include "ir/meaning.h"

namespace wavelane::interp {
namespace {

using ir::Op;
using ir::Type;

bool isFromTap(const Strand& strand, Taint taint) {
  const ir::Inst* origin = taint != 0 ? strand.group.program.originOf(taint).inst : nullptr;
  return origin != nullptr && origin->hint == ir::Hint::Tap;
}

/// Whether an operand's value can make another's matter no more.
bool mayIgnoreOperand(Op op) { return isOneOf(op, {Op::Select, Op::And, Op::Or, Op::IMul, Op::FMul, Op::Fma}); }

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

/// Gives each lane of the result the taint of its first operand that has one. Returns those lanes.
Mask passFirstTaints(Strand& strand, const Site& site) {
  Taint* results = strand[site.results[0].low].lanes + strand.width;
  return strand.active.select([&](uint32_t first) {
    std::array<Taint, kChunk> taints{};
    for (const Slot slot : site.operands) {
      const Register operand = strand[slot.low];
      if (operand.taint == kMixedTaint) {
        const Taint* own = operand.lanes + strand.width + first;
        FOR_CHUNK (i) taints[i] = taints[i] != 0 ? taints[i] : own[i];
      } else {
        FOR_CHUNK (i) taints[i] = taints[i] != 0 ? taints[i] : operand.taint;
      }
    }
    std::ranges::copy(taints, results + first);
    return lanesOtherThan(taints.data(), 0);
  });
}

/// Like byChunks, where an operand or the result has 64 bits, and so two registers.
template <Op op, Type to, Type from>
const Step* byWideChunks(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  std::array<Register, 3> low, high;
  uint32_t spread = 0;
  Taint taint = 0;
  for (size_t i = 0; i < low.size(); ++i) {
    const Slot slot = site.operands[std::min<size_t>(i, ir::operandCount(op) - 1)];
    low[i] = strand[slot.low];
    high[i] = strand[slot.high];
    spread |= low[i].spread | high[i].spread;
    taint |= low[i].taint;
  }
  Register& outLow = strand[site.results[0].low];
  Register& outHigh = strand[site.results[0].high];
  strand.overwrite(site.results[0]);
  outLow.spread = spread;
  outHigh.spread = spread;
  const uint32_t end = strand.active.end & spread;
  uint32_t first = strand.active.begin & spread;
  do {
    std::array<std::array<ir::Word<from>, kChunk>, 3> in;
    for (size_t operand = 0; operand < in.size(); ++operand) {
      const uint32_t* lows = low[operand].from(first);
      const uint32_t* highs = high[operand].from(first);
      FOR_CHUNK (i) in[operand][i] = static_cast<ir::Word<from>>(lows[i] | uint64_t{highs[i]} << 32);
    }
    uint32_t* lows = outLow.lanes + first;
    uint32_t* highs = outHigh.lanes + first;
    FOR_CHUNK (i) {
      const uint64_t value = ir::meaning<op, to, from>(in[0][i], in[1][i], in[2][i]);
      lows[i] = static_cast<uint32_t>(value);
      if constexpr (bitWidth(to) == 64) highs[i] = static_cast<uint32_t>(value >> 32);
    }
    first += kChunk;
  } while (first < end);
  if (taint != 0) [[unlikely]]
    passTaints(strand, site);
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

/// Follows an integer division, whose result Vulkan leaves undefined for a divisor of 0.
const Step* checkDivisor(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const Slot divisor = site.operand(ir::Role::B);
  const Register& low = strand[divisor.low];
  uint32_t zeros = 0;
  for (uint32_t first = strand.active.begin; first < strand.active.end; first += kChunk)
    zeros |= ~lanesOtherThan(low.from(first), 0) & strand.active.chunk(first);
  if (zeros == 0) return step + 1;
  Register& result = strand[site.results[0].low];
  for (uint32_t lane : strand.lanes()) {
    if (strand.read(divisor, lane) == 0 && strand.taintOf(result, lane) == 0)
      strand.setTaint(result, lane, site.origin);
  }
  return step + 1;
}

/// The functions of the C library, and division of 64 bits, work on one lane at a time, so they are spared the inactive
/// ones. Doubles are too rare to be worth their code.
constexpr bool vectorises(Op op, Type to, Type from) {
  const bool isLongDivision = has(op, ir::kDivides) && bitWidth(from) == 64;
  return to != Type::F64 && from != Type::F64 && !isLongDivision && (op == Op::Rsqrt || !has(op, ir::kApproximate));
}

}  // namespace

[[gnu::noinline]] void passTaints(Strand& strand, const Site& site) {
  if (std::ranges::all_of(site.operands, [&](Slot operand) { return strand[operand.low].taint == 0; })) return;
  const Mask tainted = vectorised<passFirstTaints>()(strand, site);
  if (tainted.count == 0) return;
  Register& out = strand[site.results[0].low];
  out.taint = kMixedTaint;
  if (!mayIgnoreOperand(site.inst->op)) return;
  const ir::Inst* cleared = site.inst->op == Op::Or ? site.inst->a()->def : nullptr;
  const bool setsField = cleared != nullptr && clearsField(*cleared);
  for (uint32_t lane = tainted.first(); lane < kMaxThreads; lane = tainted.next(lane + 1)) {
    strand.setTaint(
        out, lane,
        setsField ? strand.taintOf(strand[site.operand(ir::Role::B).low], lane) : taintOfResult(strand, site, lane));
  }
  if (!strand.isTainted(out)) out.taint = 0;
}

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
  if (const Handler half = halfHandler(inst)) return half;
  Handler found = byLanes;
  ir::withMeaning(inst.op, inst.result()->type, inst.operandType(), [&]<Op code, Type to, Type from> {
    if constexpr (vectorises(code, to, from) && (bitWidth(to) == 64 || bitWidth(from) == 64)) {
      found = vectorised<byWideChunks<code, to, from>>();
    } else if constexpr (vectorises(code, to, from)) {
      found = vectorised<byChunks<code, ir::meaning<code, to, from>>>();
    }
  });
  return found;
}

Handler indexCheckHandler() { return vectorised<checkIndex>(); }

Handler divisorCheckHandler() { return vectorised<checkDivisor>(); }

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
