// Subgroups are waves. The first operand of each instruction is its scope.
#include "front/spirv/translator.h"
#include "ir/expr.h"

namespace wavelane::spirv_reader {
namespace {

using namespace ir;

struct Reduction {
  spv::Op from;
  Combine combine;
  Op op;
};

constexpr Reduction kReductions[] = {{spv::OpGroupNonUniformIAdd, Combine::Add, Op::IAdd},
                                     {spv::OpGroupNonUniformFAdd, Combine::Add, Op::FAdd},
                                     {spv::OpGroupNonUniformIMul, Combine::Mul, Op::IMul},
                                     {spv::OpGroupNonUniformFMul, Combine::Mul, Op::FMul},
                                     {spv::OpGroupNonUniformSMin, Combine::Min, Op::SMin},
                                     {spv::OpGroupNonUniformUMin, Combine::UMin, Op::UMin},
                                     {spv::OpGroupNonUniformFMin, Combine::Min, Op::FMin},
                                     {spv::OpGroupNonUniformSMax, Combine::Max, Op::SMax},
                                     {spv::OpGroupNonUniformUMax, Combine::UMax, Op::UMax},
                                     {spv::OpGroupNonUniformFMax, Combine::Max, Op::FMax},
                                     {spv::OpGroupNonUniformBitwiseAnd, Combine::And, Op::And},
                                     {spv::OpGroupNonUniformBitwiseOr, Combine::Or, Op::Or},
                                     {spv::OpGroupNonUniformBitwiseXor, Combine::Xor, Op::Xor},
                                     {spv::OpGroupNonUniformLogicalAnd, Combine::And, Op::And},
                                     {spv::OpGroupNonUniformLogicalOr, Combine::Or, Op::Or},
                                     {spv::OpGroupNonUniformLogicalXor, Combine::Xor, Op::Xor}};

Value* acrossLanes(Builder& b, Op op, Combine combine, Value* value) {
  if (value->type == ir::Type::Bool) {
    return b(Op::INe, acrossLanes(b, op, combine, b(Op::Select, value, b.u32(~0U), b.u32(0))), b.u32(0));
  }
  Inst* inst = b.emit(op, {value}, {value->type});
  inst->combine = combine;
  return inst->result();
}

Values vote(Builder& b, Value* condition) {
  return b.emit(Op::WaveBallot, {condition}, std::vector(4, ir::Type::I32))->results;
}

Value* bitOf(Builder& b, const Values& mask, const Expr& lane) {
  Expr word(b, mask[0]);
  for (uint32_t i = 1; i < 4; ++i) word = word.unless((lane >> 5).equals(i), mask[i]);
  return ((word >> lane) & 1).differs(0).value();
}

}  // namespace

Values Translator::lanesBelow(Value* lane) {
  Values mask;
  for (uint32_t first = 0; first < 128; first += 32) {
    const Expr count = Expr(b_, lane).apply(Op::UMax, first) - first;
    const Expr partial = (count.like(1) << count) - 1;
    mask.push_back(partial.unless(count >= 32, UINT32_MAX).value());
  }
  return mask;
}

bool Translator::subgroup(const Instruction& inst) {
  if (inst.op < spv::OpGroupNonUniformElect || inst.op > spv::OpGroupNonUniformQuadSwap) return false;
  if (number(inst[0]) != spv::ScopeSubgroup) unsupported(inst.name() + " over more than a subgroup");
  if (const auto* row = std::ranges::find(kReductions, inst.op, &Reduction::from); row != std::end(kReductions)) {
    define(inst, each([&](Value* x) { return combineLanes(inst, x, row->combine, row->op); }, data(inst[2])));
    return true;
  }
  const Expr lane(b_, b_.op(Op::WaveLane, {}));
  const auto operand = [&] { return resize(scalar(inst[2]), ir::Type::I32, false); };
  const auto read = [&](const Expr& source) {
    return each([&](Value* x) { return b_(Op::WaveRead, x, source.value()); }, data(inst[1]));
  };
  const auto first = [&](Value* x) { return b_(Op::WaveFirst, x); };
  const auto any = [&](Value* condition) {
    return Expr(b_, vectors::fold(b_, Op::Or, vote(b_, condition))).differs(0);
  };
  const auto differs = [&](Value* x) { return Expr(b_, x).differs(first(x)).value(); };
  Values result;
  switch (inst.op) {
    case spv::OpGroupNonUniformElect: result = {lane.equals(first(lane.value())).value()}; break;
    case spv::OpGroupNonUniformAny: result = {any(scalar(inst[1])).value()}; break;
    case spv::OpGroupNonUniformAll: result = {(~any(b_(Op::Not, scalar(inst[1])))).value()}; break;
    case spv::OpGroupNonUniformAllEqual:
      result = {(~any(vectors::fold(b_, Op::Or, each(differs, data(inst[1]))))).value()};
      break;
    case spv::OpGroupNonUniformBroadcastFirst: result = each(first, data(inst[1])); break;
    case spv::OpGroupNonUniformBroadcast:
    case spv::OpGroupNonUniformShuffle: result = read({b_, operand()}); break;
    case spv::OpGroupNonUniformShuffleXor: result = read(lane ^ operand()); break;
    case spv::OpGroupNonUniformShuffleUp: result = read(lane - operand()); break;
    case spv::OpGroupNonUniformShuffleDown: result = read(lane + operand()); break;
    case spv::OpGroupNonUniformQuadBroadcast: result = read((lane & ~3U) + scalar(inst[2])); break;
    case spv::OpGroupNonUniformQuadSwap: result = read(lane ^ (number(inst[2]) + 1)); break;
    case spv::OpGroupNonUniformBallot: result = vote(b_, scalar(inst[1])); break;
    case spv::OpGroupNonUniformInverseBallot: result = {bitOf(b_, data(inst[1]), lane)}; break;
    case spv::OpGroupNonUniformBallotBitExtract: result = {bitOf(b_, data(inst[1]), {b_, operand()})}; break;
    default: result = {resize(searchBallot(inst, lane.value()), scalarType(inst), false)};
  }
  define(inst, std::move(result));
  return true;
}

/// Counts a ballot's bits, or finds the lowest or the highest.
Value* Translator::searchBallot(const Instruction& inst, Value* lane) {
  const bool counts = inst.op == spv::OpGroupNonUniformBallotBitCount;
  const uint32_t operation = counts ? inst[1] : uint32_t{spv::GroupOperationReduce};
  Value* end = operation == spv::GroupOperationReduce          ? b_.op(Op::WaveSize, {})
               : operation == spv::GroupOperationInclusiveScan ? b_(Op::IAdd, lane, b_.u32(1))
                                                               : lane;
  const Values words =
      each([&](Value* x, Value* y) { return b_(Op::And, x, y); }, lanesBelow(end), data(inst[counts ? 2 : 1]));
  const bool lowest = inst.op == spv::OpGroupNonUniformBallotFindLSB;
  Values found;
  for (uint32_t i = 0; i < 4; ++i) {
    const Expr word(b_, words[i]);
    // No bit gives -1, which loses both an unsigned minimum and a signed maximum.
    found.push_back(
        (counts ? word.apply(Op::CountBits) : word.apply(lowest ? Op::LowestBit : Op::HighestBit) | 32 * i).value());
  }
  return vectors::fold(b_, counts ? Op::IAdd : lowest ? Op::UMin : Op::SMax, found);
}

Value* Translator::combineLanes(const Instruction& inst, Value* value, Combine combine, Op op) {
  switch (inst[1]) {
    case spv::GroupOperationReduce: return acrossLanes(b_, Op::WaveReduce, combine, value);
    case spv::GroupOperationExclusiveScan: return acrossLanes(b_, Op::WavePrefix, combine, value);
    case spv::GroupOperationInclusiveScan: return b_(op, acrossLanes(b_, Op::WavePrefix, combine, value), value);
    case spv::GroupOperationClusteredReduce: break;
    default: unsupported(inst.name() + " with a partitioned group operation");
  }
  // The clusters take turns at a reduction of their own.
  const uint32_t size = std::max(number(inst[3]), 1U);
  const Expr cluster = Expr(b_, b_.op(Op::WaveLane, {})) / size;
  const auto turn = [&](Inst* loop) {
    const Expr current(b_, loop->parameters[0]);
    b_.exitIf((current * size >= b_.op(Op::WaveSize, {})).value(), loop, {loop->parameters[1]});
    const auto reduce = [&](Inst*) { return Values{acrossLanes(b_, Op::WaveReduce, combine, value)}; };
    Value* result = b_.branch(cluster.equals(current).value(), reduce, [&](Inst*) {
                        return Values{loop->parameters[1]};
                      })->result();
    return Values{(current + 1).value(), result};
  };
  return b_.loop({b_.u32(0), value}, turn)->result();
}

}  // namespace wavelane::spirv_reader
