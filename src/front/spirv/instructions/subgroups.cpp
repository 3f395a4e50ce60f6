// Subgroups, which are waves, and the derivatives within their quads.
#include <bit>

#include "front/derivative.h"
#include "front/partitions.h"
#include "front/spirv/binary/grammar.h"
#include "front/spirv/instructions/handlers.h"
#include "front/spirv/translate/scalars.h"
#include "front/vectors.h"
#include "ir/expr.h"

namespace wavelane::spirv_reader {
namespace {

using front::vectors::fold;
using ir::Builder;
using ir::Combine;
using ir::Expr;
using ir::Op;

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

/// The handler is given the instruction without its first operand, the scope, as the older instructions have none.
Handlers::Expression scoped(Handlers::Expression handler) {
  return [handler = std::move(handler)](Translator& t, Instruction inst) {
    if (t.objects.number(inst[0]) != spv::ScopeSubgroup) t.unsupported(inst.name() + " over more than a subgroup");
    inst.operands = inst.from(1);
    return handler(t, inst);
  };
}

Expr laneOf(Builder& b) { return {b, b.op(Op::WaveLane, {})}; }
Expr sizeOf(Builder& b) { return {b, b.op(Op::WaveSize, {})}; }
/// An operand that is a lane, or a distance between lanes.
Expr laneOperand(Translator& t, Id id) { return {t.b, resize(t.b, t.objects.scalar(id), ir::Type::I32, false)}; }

// Votes and ballots

Values vote(Builder& b, Value* condition) {
  return b.emit(Op::WaveBallot, {condition}, std::vector(4, ir::Type::I32))->results;
}

Value* inAnyLane(Builder& b, Value* condition) {
  return Expr(b, fold(b, Op::Or, vote(b, condition))).differs(0).value();
}

/// The ballot's bits from that of the lane to the end of its word.
Expr bitsFrom(const Values& ballot, const Expr& lane) {
  Expr word = lane.like(ballot.at(0));
  for (uint32_t i = 1; i < 4; ++i) word = word.unless((lane >> 5).equals(i), ballot.at(i));
  return word >> lane;
}

Value* inAnyLaneOfQuad(Builder& b, Value* condition) {
  const Values ballot = vote(b, condition);
  return (bitsFrom(ballot, laneOf(b) & ~3U) & 15).differs(0).value();
}

using AnyOf = Value* (*)(Builder&, Value*);

Value* conditionOf(Translator& t, const Instruction& inst) {
  if (!t.resultType(inst).is(spv::OpTypeBool)) t.invalid(inst.name() + " must give a bool");
  return t.objects.dataOfType(inst[0], &t.resultType(inst))[0];
}

Handlers::Expression any(AnyOf anyOf) {
  return [anyOf](Translator& t, const Instruction& inst) { return Values{anyOf(t.b, conditionOf(t, inst))}; };
}

Handlers::Expression all(AnyOf anyOf) {
  return [anyOf](Translator& t, const Instruction& inst) {
    return Values{t.b(Op::Not, anyOf(t.b, t.b(Op::Not, conditionOf(t, inst))))};
  };
}

Values allEqual(Translator& t, const Instruction& inst) {
  const auto differs = [&](Value* x) { return Expr(t.b, x).differs(t.b(Op::WaveFirst, x)).value(); };
  const Values differences = each(differs, t.objects.data(inst[0]));
  if (differences.empty()) t.invalid(inst.name() + " needs a scalar or a vector");
  return {t.b(Op::Not, inAnyLane(t.b, fold(t.b, Op::Or, differences)))};
}

Values elect(Translator& t, const Instruction& /*inst*/) {
  const Expr lane = laneOf(t.b);
  return {lane.equals(lane.apply(Op::WaveFirst)).value()};
}

Values ballot(Translator& t, const Instruction& inst) { return vote(t.b, t.objects.scalar(inst[0])); }

Values ballotBit(Translator& t, const Instruction& inst) {
  const Expr lane = inst.op == spv::OpGroupNonUniformInverseBallot ? laneOf(t.b) : laneOperand(t, inst[1]);
  return {(bitsFrom(t.objects.data(inst[0]), lane) & 1).differs(0).value()};
}

/// A ballot without the lanes from `end` on.
Values ballotBelow(Translator& t, Id ballot, const Expr& end) {
  return each([&](Value* x, Value* y) { return t.b(Op::And, x, y); }, lanesBelow(t.b, end.value()),
              t.objects.data(ballot));
}

Values countBallot(Translator& t, const Instruction& inst) {
  Expr end = inst[0] == spv::GroupOperationReduce ? sizeOf(t.b) : laneOf(t.b);
  if (inst[0] == spv::GroupOperationInclusiveScan) end = end + 1;
  const Values counts = each([&](Value* word) { return t.b(Op::CountBits, word); }, ballotBelow(t, inst[1], end));
  return {resize(t.b, fold(t.b, Op::IAdd, counts), t.resultScalar(inst), false)};
}

/// A word with no bit gives -1, which loses both an unsigned minimum and a signed maximum.
Handlers::Expression searchBallot(Op findBit, Op choose) {
  return [=](Translator& t, const Instruction& inst) {
    Values found = ballotBelow(t, inst[0], sizeOf(t.b));
    for (uint32_t i = 0; i < 4; ++i) found[i] = (Expr(t.b, found[i]).apply(findBit) | 32 * i).value();
    return Values{resize(t.b, fold(t.b, choose, found), t.resultScalar(inst), false)};
  };
}

// Reading other lanes

Values readFirst(Translator& t, const Instruction& inst) {
  return each([&](Value* x) { return t.b(Op::WaveFirst, x); }, t.objects.data(inst[0]));
}

Values readFrom(Translator& t, const Instruction& inst, const Expr& source) {
  return each([&](Value* x) { return t.b(Op::WaveRead, x, source.value()); }, t.objects.data(inst[0]));
}

/// `source` picks a lane from this one's number and the instruction's last operand.
Handlers::Expression shuffle(Expr (*source)(const Expr& lane, const Expr& operand)) {
  return [source](Translator& t, const Instruction& inst) {
    const Expr lane = laneOf(t.b);
    return readFrom(t, inst, source(lane, laneOperand(t, inst[1])));
  };
}

Values rotate(Translator& t, const Instruction& inst) {
  const Expr lane = laneOf(t.b);
  const Expr clusterSize = inst.size() > 2 ? laneOperand(t, inst[2]) : sizeOf(t.b);
  const Expr inCluster = clusterSize - 1;
  const Expr clusterStart = lane & ~inCluster;
  return readFrom(t, inst, clusterStart | ((lane + laneOperand(t, inst[1])) & inCluster));
}

Handlers::Expression derivative(unsigned axis, bool fine) {
  return [=](Translator& t, const Instruction& inst) {
    return each([&](Value* x) { return front::derivative(t.b, x, axis, fine); }, t.floatOperand(inst[0]));
  };
}

/// OpFwidth: the sum of the magnitudes of both derivatives.
Handlers::Expression width(bool fine) {
  return [fine](Translator& t, const Instruction& inst) {
    const auto sum = [&](Value* x) {
      Value* across = t.b(Op::FAbs, front::derivative(t.b, x, 0, fine));
      return t.b(Op::FAdd, across, t.b(Op::FAbs, front::derivative(t.b, x, 1, fine)));
    };
    return each(sum, t.floatOperand(inst[0]));
  };
}

// Reductions and scans

Value* acrossLanes(Builder& b, Op op, Combine combine, Value* value, uint32_t clusterSize = 0) {
  if (value->type == ir::Type::Bool) {
    Value* word = b(Op::Select, value, b.u32(~0U), b.u32(0));
    return b(Op::INe, acrossLanes(b, op, combine, word, clusterSize), b.u32(0));
  }
  ir::Inst* inst = b.emit(op, {value}, {value->type});
  inst->combine = combine;
  if (op == Op::WaveCluster) inst->set(ir::Immediate::ClusterSize, clusterSize);
  return inst->result();
}

uint32_t clusterSizeOf(Translator& t, const Instruction& inst) {
  const uint32_t size = t.objects.number(inst[2]);
  if (!std::has_single_bit(size)) t.invalid("the cluster size of " + inst.name() + " must be a power of two");
  return size;
}

Value* combine(Translator& t, const Instruction& inst, const Reduction& row, uint32_t operation, Value* x) {
  switch (operation) {
    case spv::GroupOperationReduce: return acrossLanes(t.b, Op::WaveReduce, row.combine, x);
    case spv::GroupOperationExclusiveScan: return acrossLanes(t.b, Op::WavePrefix, row.combine, x);
    case spv::GroupOperationInclusiveScan: return t.b(row.op, acrossLanes(t.b, Op::WavePrefix, row.combine, x), x);
    case spv::GroupOperationClusteredReduce:
      return acrossLanes(t.b, Op::WaveCluster, row.combine, x, clusterSizeOf(t, inst));
    default: t.unsupported(inst.name() + " with the group operation " + std::to_string(operation));
  }
}

Handlers::Expression combineLanes(const Reduction& row) {
  return [row](Translator& t, const Instruction& inst) {
    const Values& values = t.objects.data(inst[1]);
    const auto combineAll = [&](uint32_t operation) {
      return each([&](Value* x) { return combine(t, inst, row, operation, x); }, values);
    };
    // The partitioned operations come in the order of the plain ones.
    const uint32_t inPartition = inst[0] - spv::GroupOperationPartitionedReduceNV;
    if (inPartition > spv::GroupOperationExclusiveScan) return combineAll(inst[0]);
    const Values& named = t.objects.data(inst[2]);
    const Values key =
        each([&](Value* x, Value* y) { return t.b(Op::And, x, y); }, vote(t.b, t.b.boolean(true)), named);
    return front::forEachPartition(t.b, key, std::vector(values.size(), t.resultScalar(inst)), [&](Value* chosen) {
      const auto inside = [&](ir::Inst*) { return combineAll(inPartition); };
      return t.b.branch(chosen, inside, [&](ir::Inst*) { return values; })->results;
    });
  };
}

/// The ballot of the lanes whose values equal this one's. Both zeros are equal, and a NaN equals nothing.
Values partition(Translator& t, const Instruction& inst) {
  Values key;
  for (Value* value : t.objects.data(inst[0])) {
    const Expr x(t.b, value);
    key.push_back(isFloat(x.type()) ? x.unless(x.equals(0), 0).value() : value);
    if (isFloat(x.type())) key.push_back(laneOf(t.b).unless(x.equals(x), UINT32_MAX).value());
  }
  return front::forEachPartition(t.b, key, std::vector(4, ir::Type::I32),
                                 [&](Value* chosen) { return vote(t.b, chosen); });
}

}  // namespace

void addSubgroupInstructions(Handlers& on) {
  const auto chosenLane = shuffle([](const Expr& /*lane*/, const Expr& id) { return id; });
  const std::pair<spv::Op, Handlers::Expression> withScope[] = {
      {spv::OpGroupNonUniformElect, elect},
      {spv::OpGroupNonUniformAny, any(inAnyLane)},
      {spv::OpGroupNonUniformAll, all(inAnyLane)},
      {spv::OpGroupNonUniformAllEqual, allEqual},
      {spv::OpGroupNonUniformBallot, ballot},
      {spv::OpGroupNonUniformInverseBallot, ballotBit},
      {spv::OpGroupNonUniformBallotBitExtract, ballotBit},
      {spv::OpGroupNonUniformBallotBitCount, countBallot},
      {spv::OpGroupNonUniformBallotFindLSB, searchBallot(Op::LowestBit, Op::UMin)},
      {spv::OpGroupNonUniformBallotFindMSB, searchBallot(Op::HighestBit, Op::SMax)},
      {spv::OpGroupNonUniformBroadcastFirst, readFirst},
      {spv::OpGroupNonUniformBroadcast, chosenLane},
      {spv::OpGroupNonUniformShuffle, chosenLane},
      {spv::OpGroupNonUniformShuffleXor, shuffle([](const Expr& lane, const Expr& mask) { return lane ^ mask; })},
      {spv::OpGroupNonUniformShuffleUp, shuffle([](const Expr& lane, const Expr& delta) { return lane - delta; })},
      {spv::OpGroupNonUniformShuffleDown, shuffle([](const Expr& lane, const Expr& delta) { return lane + delta; })},
      {spv::OpGroupNonUniformQuadBroadcast,
       shuffle([](const Expr& lane, const Expr& id) { return (lane & ~3U) + id; })},
      {spv::OpGroupNonUniformQuadSwap,
       shuffle([](const Expr& lane, const Expr& direction) { return lane ^ (direction + 1); })},
      {spv::OpGroupNonUniformRotateKHR, rotate}};
  for (const auto& [op, handler] : withScope) on.expression(op, scoped(handler));
  for (const Reduction& row : kReductions) on.expression(row.from, scoped(combineLanes(row)));

  on.expression(spv::OpGroupNonUniformPartitionNV, partition);
  on.expression(newer::OpGroupNonUniformQuadAnyKHR, any(inAnyLaneOfQuad));
  on.expression(newer::OpGroupNonUniformQuadAllKHR, all(inAnyLaneOfQuad));
  on.arithmetic(spv::OpDPdx, derivative(0, false));
  on.arithmetic(spv::OpDPdy, derivative(1, false));
  on.arithmetic(spv::OpDPdxCoarse, derivative(0, false));
  on.arithmetic(spv::OpDPdyCoarse, derivative(1, false));
  on.arithmetic(spv::OpDPdxFine, derivative(0, true));
  on.arithmetic(spv::OpDPdyFine, derivative(1, true));
  on.arithmetic(spv::OpFwidth, width(false));
  on.arithmetic(spv::OpFwidthCoarse, width(false));
  on.arithmetic(spv::OpFwidthFine, width(true));

  on.expression(spv::OpSubgroupAnyKHR, any(inAnyLane));
  on.expression(spv::OpSubgroupAllKHR, all(inAnyLane));
  on.expression(spv::OpSubgroupAllEqualKHR, allEqual);
  on.expression(spv::OpSubgroupBallotKHR, ballot);
  on.expression(spv::OpSubgroupFirstInvocationKHR, readFirst);
  on.expression(spv::OpSubgroupReadInvocationKHR, chosenLane);
}

}  // namespace wavelane::spirv_reader
