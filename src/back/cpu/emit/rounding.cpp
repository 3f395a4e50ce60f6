#include "back/cpu/emit/rounding.h"

#include <llvm/IR/IntrinsicsX86.h>

namespace wavelane::cpu {
namespace {

namespace intrinsic = llvm::Intrinsic;

Val number(Val shape, uint64_t value) { return llvm::ConstantInt::get(shape->getType(), value); }
Val real(Val shape, double value) { return llvm::ConstantFP::get(shape->getType(), value); }

Val asInteger(Lanes& l, Val value) {
  return l.CreateBitCast(value, Lanes::like(value, l.getIntNTy(value->getType()->getScalarSizeInBits())));
}

/// `nearest` is a rounded result, and `error` the exact one less that. A NaN error stands for none.
Val makeOdd(Lanes& l, Val nearest, Val error) {
  Val bits = asInteger(l, nearest);
  Val roundedAway = l.CreateXor(l.CreateIsNeg(bits), l.CreateIsNeg(asInteger(l, error)));
  Val odd = l.CreateOr(l.CreateAdd(bits, l.CreateSExt(roundedAway, bits->getType())), 1);
  return l.CreateSelect(l.CreateFCmpONE(error, real(error, 0)), l.CreateBitCast(odd, nearest->getType()), nearest);
}

Val toHalfInCode(Lanes& l, Val single, Rounding rounding) {
  constexpr uint32_t kInfinity = 0x7F800000;
  constexpr uint32_t kLeastNormal = 113 << 23;
  const bool nearest = rounding == Rounding::ToNearestEven;
  Val word = asInteger(l, single);
  Val magnitude = l.CreateAnd(word, 0x7FFFFFFF);
  const auto isBelow = [&](uint32_t bits) { return l.CreateICmpSLT(magnitude, number(word, bits)); };

  Val normal = l.CreateSub(magnitude, number(word, 112 << 23));
  if (nearest) normal = l.CreateAdd(normal, l.CreateAdd(l.CreateAnd(l.CreateLShr(word, 13), 1), number(word, 0xFFF)));
  normal = l.CreateBinaryIntrinsic(intrinsic::smin, l.CreateLShr(normal, 13), number(word, nearest ? 0x7C00 : 0x7BFF));

  // A denormal is a count of 2^-24.
  Val small = l.CreateBitCast(l.CreateBinaryIntrinsic(intrinsic::smin, magnitude, number(word, kLeastNormal)),
                              single->getType());
  small = l.CreateFMul(small, real(small, 0x1p24));
  if (nearest) small = l.CreateUnaryIntrinsic(intrinsic::roundeven, small);
  small = l.CreateFPToSI(small, word->getType());

  Val nan = l.CreateOr(l.CreateAnd(l.CreateLShr(word, 13), 0x3FF), 0x7E00);
  Val special = l.CreateSelect(isBelow(kInfinity + 1), number(word, 0x7C00), nan);
  Val half = l.CreateSelect(isBelow(kLeastNormal), small, l.CreateSelect(isBelow(kInfinity), normal, special));
  half = l.CreateOr(half, l.CreateAnd(l.CreateLShr(word, 16), 0x8000));
  return l.CreateTrunc(half, Lanes::like(word, l.getInt16Ty()));
}

Val toHalfTowardZero(Lanes& l, Val single) {
  constexpr int kTowardZero = 3;
  const bool isVector = single->getType()->isVectorTy();
  const unsigned count = isVector ? l.width : 4;
  Vals arguments = {isVector ? single : l.CreateVectorSplat(count, single), l.getInt32(kTowardZero)};
  if (count == 16)
    arguments.append({llvm::Constant::getNullValue(l.vectorType(l.getInt16Ty())), l.getInt16(UINT16_MAX)});
  const intrinsic::ID id = count == 16  ? intrinsic::x86_avx512_mask_vcvtps2ph_512
                           : count == 8 ? intrinsic::x86_vcvtps2ph_256
                                        : intrinsic::x86_vcvtps2ph_128;
  Val halves = l.CreateIntrinsic(id, {}, arguments);
  return isVector ? l.CreateShuffleVector(halves, l.sequence()) : l.CreateExtractElement(halves, uint64_t{0});
}

}  // namespace

// Scaling by 2^112 rebiases the exponent; a denormal is its integer value times 2^-24.
Val fromHalf(Lanes& l, Val bits) {
  llvm::Type* single = Lanes::like(bits, l.getFloatTy());
  if (l.target.halfConversion) return l.CreateFPExt(l.CreateBitCast(bits, Lanes::like(bits, l.getHalfTy())), single);
  Val word = l.CreateZExt(bits, Lanes::like(bits, l.getInt32Ty()));
  Val magnitude = l.CreateAnd(word, 0x7FFF);
  Val bias = l.CreateSelect(l.CreateICmpSGE(magnitude, number(word, 0x7C00)), number(word, 224 << 23),
                            number(word, 112 << 23));
  Val small = l.CreateSIToFP(magnitude, single);
  small = asInteger(l, l.CreateFMul(small, real(small, 0x1p-24)));
  Val result = l.CreateSelect(l.CreateICmpSLT(magnitude, number(word, 0x400)), small,
                              l.CreateAdd(l.CreateShl(magnitude, 13), bias));
  return l.CreateBitCast(l.CreateOr(result, l.CreateShl(l.CreateAnd(word, 0x8000), 16)), single);
}

Val toHalf(Lanes& l, Val single, Rounding rounding) {
  if (!l.target.halfConversion) return toHalfInCode(l, single, rounding);
  if (rounding == Rounding::TowardZero) return toHalfTowardZero(l, single);
  return asInteger(l, l.CreateFPTrunc(single, Lanes::like(single, l.getHalfTy())));
}

// Knuth's TwoSum gives the error exactly.
Val addToOdd(Lanes& l, Val a, Val b) {
  Val sum = l.CreateFAdd(a, b);
  Val ofB = l.CreateFSub(sum, a);
  Val ofA = l.CreateFSub(sum, ofB);
  return makeOdd(l, sum, l.CreateFAdd(l.CreateFSub(a, ofA), l.CreateFSub(b, ofB)));
}

Val narrowToOdd(Lanes& l, Val wide) {
  Val nearest = l.CreateFPTrunc(wide, Lanes::like(wide, l.getFloatTy()));
  return makeOdd(l, nearest, l.CreateFSub(wide, l.CreateFPExt(nearest, wide->getType())));
}

}  // namespace wavelane::cpu
