#include "back/cpu/emit/waves.h"

#include <cmath>

#include "back/cpu/emit/arithmetic.h"
#include "back/cpu/emit/matrix_product.h"
#include "back/cpu/emit/memory/shuffles.h"
#include "ir/evaluate.h"
#include "support/check.h"

namespace wavelane::cpu {
namespace {

using ir::Combine;
using ir::Op;
using ir::Type;

/// An integer with a bit for each lane of the step.
Val ballot(Lanes& l, const Vals& masks) {
  llvm::Type* type = l.getIntNTy(std::max(32U, l.layout.lanes));
  Val bits = nullptr;
  for (size_t i = 0; i < masks.size(); ++i)
    bits = l.either(bits, l.CreateShl(l.CreateZExt(l.bitsOf(masks[i]), type), i * l.width));
  return bits;
}

Val countActive(Lanes& l, const Vals& masks) {
  return l.CreateTrunc(l.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, ballot(l, masks)), l.getInt32Ty());
}

/// The lanes of the whole step as an array in memory.
Val layOut(Lanes& l, const Terms& values) {
  llvm::Type* type = l.vectorOf(values[0])->getType();
  Val array = l.newSlot(llvm::ArrayType::get(type, l.layout.parts()));
  for (unsigned i = 0; i < l.layout.parts(); ++i)
    l.CreateStore(l.vectorOf(part(values, i)), l.CreateConstGEP1_32(type, array, i));
  return array;
}

/// `permute`, for scalars of any size.
Val permuteAny(Lanes& l, const Vals& vectors, Val lanes) {
  llvm::Type* type = vectors[0]->getType();
  llvm::Type* bits = l.vectorType(l.getIntNTy(type->getScalarSizeInBits()));
  Val result = nullptr;
  for (uint64_t shift = 0; shift < type->getScalarSizeInBits(); shift += 32) {
    Vals words;
    for (Val vector : vectors)
      words.push_back(l.CreateZExtOrTrunc(l.CreateLShr(l.CreateBitCast(vector, bits), shift), lanes->getType()));
    result = l.either(result, l.CreateShl(l.CreateZExtOrTrunc(permute(l, words, lanes), bits), shift));
  }
  return l.CreateBitCast(result, type);
}

Terms readLanes(Lanes& l, const Terms& values, const Terms& sources) {
  if (values.size() == 1 && values[0].isUniform()) return values;
  llvm::Type* type = l.vectorOf(values[0])->getType();
  Vals vectors;
  for (unsigned i = 0; i < l.layout.parts(); ++i) vectors.push_back(l.vectorOf(part(values, i)));
  Val array = nullptr;
  const auto read = [&](Val lane) {
    return l.CreateLoad(type->getScalarType(), l.CreateGEP(type->getScalarType(), array, lane));
  };

  constexpr unsigned kMostPermutes = 8;
  Terms results;
  for (const Term& source : sources) {
    Val lanes = l.CreateAnd(l.valueOf(source), l.layout.lanes - 1);
    const Term wrapped = l.term(lanes);
    std::optional<Pattern> pattern = wrapped.scalar == nullptr ? l.patternOf(wrapped) : std::nullopt;
    if (pattern && wrapped.isUniform()) {
      results.push_back(l.term(l.CreateExtractElement(vectors[wrapped.offset / l.width], wrapped.offset % l.width)));
    } else if (pattern) {
      for (int& lane : *pattern) lane += static_cast<int>(wrapped.offset);
      results.push_back(l.term(pick(l, vectors, *pattern)));
    } else if (!wrapped.isUniform() && permuteSpan(l) != 0 && l.layout.lanes <= kMostPermutes * permuteSpan(l)) {
      results.push_back(l.term(permuteAny(l, vectors, lanes)));
    } else {
      if (array == nullptr) array = layOut(l, values);
      results.push_back(
          l.term(wrapped.isUniform() ? read(lanes) : l.forEachLane(l.allOn(), {lanes}, [&](const Vals& lane) {
            return Vals{read(lane[0])};
          })[0]));
    }
  }
  return results;
}

/// A vector for each register, in which each lane has the total of its run of `size` lanes.
Vals reduceClusters(Lanes& l, Combine combine, Type type, const Terms& values, const Vals& masks, unsigned size) {
  // An infinity in the idle lanes would win where all the others are NaN.
  const bool picksFloat = isFloat(type) && (combine == Combine::Min || combine == Combine::Max);
  Val idle = l.splat(picksFloat ? constantOf(l, type, floatBits(type, NAN)) : identityOf(l, combine, type));
  const auto active = [&](unsigned i) { return l.blend(masks[i], l.vectorOf(part(values, i)), idle); };
  const unsigned registers = std::clamp<unsigned>(size / l.width, 1, masks.size());
  Vals totals;
  for (unsigned first = 0; first < masks.size(); first += registers) {
    Val total = active(first);
    for (unsigned i = 1; i < registers; ++i) total = emitCombine(l, combine, type, total, active(first + i));
    for (int distance = static_cast<int>(std::min(size, l.width)) / 2; distance > 0; distance /= 2) {
      Pattern partners = l.sequence();
      for (int& lane : partners) lane ^= distance;
      total = emitCombine(l, combine, type, total, l.CreateShuffleVector(total, partners));
    }
    totals.append(registers, total);
  }
  return totals;
}

Terms termsOf(Lanes& l, const Vals& vectors) {
  Terms terms;
  for (Val vector : vectors) terms.push_back(l.term(vector));
  return terms;
}

Terms acrossLanes(Lanes& l, const ir::Inst& inst, Type type, llvm::ArrayRef<Terms> operands, const Vals& masks) {
  switch (inst.op) {
    case Op::WaveFirst: {
      Val first = l.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, ballot(l, masks), l.getFalse());
      return readLanes(l, operands[0], {l.term(l.CreateTrunc(first, l.getInt32Ty()))});
    }
    case Op::WaveRead: return readLanes(l, operands[0], operands[1]);
    case Op::WaveReduce: return {l.term(reduceLanes(l, inst.combine, type, operands[0], masks))};
    case Op::WaveCluster:
      return termsOf(l, reduceClusters(l, inst.combine, type, operands[0], masks, inst.clusterSize()));
    case Op::WavePrefix: return termsOf(l, prefixLanes(l, inst.combine, type, operands[0], masks));
    default: internalError("not a wave operation");
  }
}

}  // namespace

Val reduceLanes(Lanes& l, Combine combine, Type type, const Terms& values, const Vals& masks) {
  if (type == Type::I32 && combine == Combine::Add && values.size() == 1 && values[0].isUniform()) {
    return l.CreateMul(l.scalarOf(values[0]), countActive(l, masks));
  }
  return l.CreateExtractElement(reduceClusters(l, combine, type, values, masks, UINT32_MAX)[0], uint64_t{0});
}

Vals prefixLanes(Lanes& l, Combine combine, Type type, const Terms& values, const Vals& masks) {
  const int width = static_cast<int>(l.width);
  Val identity = l.splat(identityOf(l, combine, type));
  Val before = identity;
  Vals results;
  for (unsigned i = 0; i < masks.size(); ++i) {
    Val through = l.blend(masks[i], l.vectorOf(part(values, i)), identity);
    for (int distance = 1; distance < width; distance *= 2) {
      through = emitCombine(l, combine, type, l.CreateShuffleVector(identity, through, l.sequence(width - distance)),
                            through);
    }
    if (i != 0) through = emitCombine(l, combine, type, before, through);
    results.push_back(l.CreateShuffleVector(before, through, l.sequence(width - 1)));
    before = l.CreateShuffleVector(through, Pattern(l.width, width - 1));
  }
  return results;
}

llvm::SmallVector<Terms, 4> emitWave(Lanes& l, const ir::Inst& inst, llvm::ArrayRef<Terms> operands,
                                     const Vals& masks) {
  llvm::SmallVector<Terms, 4> results(inst.results.size());
  if (inst.op == Op::WaveMultiply) return emitMatrixProduct(l, inst, operands);
  if (inst.op == Op::WaveLane) {
    for (unsigned i = 0; i < l.layout.parts(); ++i)
      results[0].push_back(l.sum(nullptr, l.constant(l.sequence()), i * l.width));
    return results;
  }
  const Type type = inst.operands.front()->type;
  if (type != Type::Bool) return {acrossLanes(l, inst, type, operands, masks)};

  const bool isAll = inst.op == Op::WaveReduce && inst.combine == Combine::And;
  if (inst.op == Op::WaveBallot || isAll || (inst.op == Op::WaveReduce && inst.combine == Combine::Or)) {
    Vals votes;
    for (unsigned i = 0; i < masks.size(); ++i) {
      Val vote = l.vectorOf(part(operands[0], i));
      votes.push_back(l.both(masks[i], isAll ? l.CreateNot(vote) : vote));
    }
    Val bits = ballot(l, votes);
    if (inst.op == Op::WaveReduce) return {{l.term(isAll ? l.CreateIsNull(bits) : l.CreateIsNotNull(bits))}};
    for (size_t word = 0; word < results.size(); ++word) {
      results[word] = {l.term(word * 32 < l.layout.lanes ? l.CreateTrunc(l.CreateLShr(bits, word * 32), l.getInt32Ty())
                                                         : l.getInt32(0))};
    }
    return results;
  }
  // Other bools cross the lanes as integers.
  llvm::SmallVector<Terms, 2> widened(operands);
  for (Term& flag : widened[0])
    flag = l.term(l.CreateSExt(l.valueOf(flag), Lanes::like(l.valueOf(flag), l.getInt32Ty())));
  results[0] = acrossLanes(l, inst, Type::I32, widened, masks);
  for (Term& word : results[0]) {
    Val flag = l.toMask(l.CreateIsNotNull(l.valueOf(word)));
    word = word.isUniform() ? Term{.scalar = flag} : Term{.vector = flag};
  }
  return results;
}

}  // namespace wavelane::cpu
