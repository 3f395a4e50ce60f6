#include "back/cpu/emit/arithmetic.h"

#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include <cmath>

#include "back/cpu/emit/byte_products.h"
#include "back/cpu/emit/emit.h"
#include "back/cpu/emit/rounding.h"
#include "back/cpu/emit/shapes.h"
#include "ir/evaluate.h"
#include "ir/fold.h"
#include "support/check.h"

namespace wavelane::cpu {
namespace {

using ir::Op;
using ir::Type;
namespace intrinsic = llvm::Intrinsic;

/// Emits one operation. The operands are all scalars or all vectors, but for a Select's condition.
class Arithmetic {
 public:
  Arithmetic(Lanes& lanes, const Operation& operation) : l_(lanes), o_(operation) {}

  Val emit(const Vals& v) {
    if (o_.op == Op::Select) return l_.CreateSelect(l_.toFlags(v[0]), v[1], v[2]);
    if (o_.op == Op::Bitcast) return l_.CreateBitCast(v[0], resultLike(v[0]));
    if (o_.operand == Type::F16 || o_.result == Type::F16) return throughSingle(v);
    if (has(o_.op, ir::kConverts)) return conversion(v[0]);
    return isFloat(o_.operand) ? real(v) : integer(v[0], v.back());
  }

 private:
  llvm::Type* resultLike(Val shape) { return Lanes::like(shape, l_.scalarType(o_.result)); }
  static Val number(Val shape, uint64_t value) { return llvm::ConstantInt::get(shape->getType(), value); }
  static Val real(Val shape, double value) { return llvm::ConstantFP::get(shape->getType(), value); }
  Val unary(intrinsic::ID id, Val a) { return l_.CreateUnaryIntrinsic(id, a); }
  Val binary(intrinsic::ID id, Val a, Val b) { return l_.CreateBinaryIntrinsic(id, a, b); }
  Val fma(Val a, Val b, Val c) { return l_.CreateIntrinsic(intrinsic::fma, {a->getType()}, {a, b, c}); }
  // These give `limit` when `a` is NaN, and are one instruction.
  Val atLeast(Val a, Val limit) { return l_.CreateSelect(l_.CreateFCmpOGT(a, limit), a, limit); }
  Val atMost(Val a, Val limit) { return l_.CreateSelect(l_.CreateFCmpOLT(a, limit), a, limit); }
  Val compare(llvm::CmpInst::Predicate predicate, Val a, Val b) { return l_.toMask(l_.CreateCmp(predicate, a, b)); }
  bool natural(size_t operand) const { return o_.operand == Type::I32 && o_.ranges[operand].within(0, INT32_MAX); }

  Val byLibrary(const Operation& operation, const Vals& operands) {
    llvm::Type* word = l_.getInt64Ty();
    const llvm::FunctionCallee callee = l_.GetInsertBlock()->getModule()->getOrInsertFunction(
        "wavelaneEvaluate", word, l_.getInt32Ty(), l_.getInt32Ty(), l_.getInt32Ty(), word, word, word);
    const auto call = [&](const Vals& scalars) {
      Vals arguments = {l_.getInt32(static_cast<uint32_t>(operation.op)),
                        l_.getInt32(static_cast<uint32_t>(operation.result)),
                        l_.getInt32(static_cast<uint32_t>(operation.operand))};
      for (Val scalar : scalars)
        arguments.push_back(l_.CreateZExt(l_.CreateBitCast(scalar, l_.getIntNTy(bitWidth(operation.operand))), word));
      arguments.resize(6, l_.getInt64(0));
      Val bits = l_.CreateTrunc(l_.CreateCall(callee, arguments), l_.getIntNTy(bitWidth(operation.result)));
      return Vals{l_.CreateBitCast(bits, l_.scalarType(operation.result))};
    };
    return (operands[0]->getType()->isVectorTy() ? l_.forEachLane(l_.allOn(), operands, call) : call(operands))[0];
  }

  // ---- Integers

  // No SIMD unit divides integers, but a double holds any 32-bit quotient closely enough to truncate.
  Val quotient(Val a, Val divisor) {
    if (!a->getType()->isVectorTy() || o_.result == Type::I64 || llvm::isa<llvm::Constant>(divisor))
      return l_.CreateUDiv(a, divisor);
    llvm::Type* wide = Lanes::like(a, bitWidth(o_.result) <= 16 ? l_.getFloatTy() : l_.getDoubleTy());
    const bool naturals = natural(0) && natural(1);
    const auto toReal = [&](Val value) {
      return naturals ? l_.CreateSIToFP(value, wide) : l_.CreateUIToFP(value, wide);
    };
    Val exact = nullptr;
    if (o_.hasUniformDivisor) {
      // The reciprocal can leave the loops. Half a unit more keeps the product clear of the whole numbers.
      Val reciprocal = l_.CreateFDiv(llvm::ConstantFP::get(wide, 1), toReal(divisor));
      exact = l_.CreateFMul(l_.CreateFAdd(toReal(a), llvm::ConstantFP::get(wide, 0.5)), reciprocal);
    } else {
      exact = l_.CreateFDiv(toReal(a), toReal(divisor));
    }
    return naturals ? l_.CreateFPToSI(exact, a->getType()) : l_.CreateFPToUI(exact, a->getType());
  }

  Val divideUnsigned(Val a, Val b, bool remainder) {
    Val byZero = l_.CreateIsNull(b);
    Val divisor = l_.CreateSelect(byZero, number(b, 1), b);
    Val result = quotient(a, divisor);
    if (remainder)
      result = llvm::isa<llvm::Constant>(divisor) ? l_.CreateURem(a, divisor)
                                                  : l_.CreateSub(a, l_.CreateMul(result, divisor));
    return l_.CreateSelect(byZero, llvm::Constant::getAllOnesValue(a->getType()), result);
  }

  Val divideSigned(Val a, Val b, bool remainder) {
    const auto negateIf = [&](Val sign, Val value) {
      return l_.CreateSelect(l_.CreateIsNeg(sign), l_.CreateNeg(value), value);
    };
    return negateIf(remainder ? a : l_.CreateXor(a, b), divideUnsigned(negateIf(a, a), negateIf(b, b), remainder));
  }

  Val integer(Val a, Val b) {
    using Predicate = llvm::CmpInst::Predicate;
    const unsigned bits = bitWidth(o_.operand);
    const auto count = [&] { return l_.CreateAnd(b, bits - 1); };
    const auto asIndex = [&](Val value) { return l_.CreateSExtOrTrunc(value, resultLike(a)); };
    // Signed comparisons are the only ones that AVX2 and SSE have.
    const bool naturals = natural(0) && natural(1);
    switch (o_.op) {
      case Op::IAdd: return l_.CreateAdd(a, b);
      case Op::ISub: return l_.CreateSub(a, b);
      case Op::IMul: return l_.CreateMul(a, b);
      case Op::UDiv: return divideUnsigned(a, b, false);
      case Op::URem: return divideUnsigned(a, b, true);
      case Op::SDiv: return divideSigned(a, b, false);
      case Op::SRem: return divideSigned(a, b, true);
      case Op::And: return l_.CreateAnd(a, b);
      case Op::Or: return l_.CreateOr(a, b);
      case Op::Xor: return l_.CreateXor(a, b);
      case Op::Not: return l_.CreateNot(a);
      case Op::Shl: return l_.CreateShl(a, count());
      case Op::LShr: return l_.CreateLShr(a, count());
      case Op::AShr: return l_.CreateAShr(a, count());
      case Op::SMin: return binary(intrinsic::smin, a, b);
      case Op::SMax: return binary(intrinsic::smax, a, b);
      case Op::UMin: return binary(intrinsic::umin, a, b);
      case Op::UMax: return binary(intrinsic::umax, a, b);
      case Op::CountBits: return asIndex(unary(intrinsic::ctpop, a));
      case Op::LowestBit:
        return asIndex(l_.CreateSelect(l_.CreateIsNull(a), l_.CreateNot(a), binary(intrinsic::cttz, a, l_.getFalse())));
      case Op::HighestBit: return asIndex(l_.CreateSub(number(a, bits - 1), binary(intrinsic::ctlz, a, l_.getFalse())));
      case Op::ReverseBits: return unary(intrinsic::bitreverse, a);
      case Op::SDot4:
      case Op::UDot4:
      case Op::SUDot4: return dotOfBytes(l_, o_.op, a, b);
      case Op::IEq:
        return o_.operand == Type::Bool ? l_.CreateNot(l_.CreateXor(a, b)) : compare(Predicate::ICMP_EQ, a, b);
      case Op::INe: return o_.operand == Type::Bool ? l_.CreateXor(a, b) : compare(Predicate::ICMP_NE, a, b);
      case Op::SLt: return compare(Predicate::ICMP_SLT, a, b);
      case Op::SLe: return compare(Predicate::ICMP_SLE, a, b);
      case Op::ULt: return compare(naturals ? Predicate::ICMP_SLT : Predicate::ICMP_ULT, a, b);
      case Op::ULe: return compare(naturals ? Predicate::ICMP_SLE : Predicate::ICMP_ULE, a, b);
      default: internalError("not an integer operation");
    }
  }

  // ---- Floats

  Val extreme(Val a, Val b, bool least) {
    if (!o_.ranges[0].mayBeNan && o_.ranges[1].mayBeNan) std::swap(a, b);
    Val result = least ? atMost(a, b) : atLeast(a, b);
    return o_.ranges[0].mayBeNan && o_.ranges[1].mayBeNan ? l_.CreateSelect(l_.CreateFCmpUNO(b, b), a, result) : result;
  }

  Val reciprocalRoot(Val a) {
    if (!l_.target.x86 || !a->getType()->isVectorTy() || l_.width != 16)
      return l_.CreateFDiv(real(a, 1), unary(intrinsic::sqrt, a));
    Val guess = l_.CreateIntrinsic(intrinsic::x86_avx512_rsqrt14_ps_512, {}, {a, a, l_.getInt16(UINT16_MAX)});
    // One Newton step. For 0 and infinity the error is NaN, and any number in its place keeps the guess.
    Val error = fma(l_.CreateFNeg(l_.CreateFMul(a, guess)), guess, real(a, 1));
    return fma(l_.CreateFMul(guess, real(a, 0.5)), atMost(error, real(a, 1)), guess);
  }

  // The product of two f32 is exact as an f64.
  Val fmaWithoutInstruction(const Vals& v) {
    if (o_.operand == Type::F64) return byLibrary(o_, v);
    const auto wide = [&](Val a) { return l_.CreateFPExt(a, Lanes::like(a, l_.getDoubleTy())); };
    return l_.CreateFPTrunc(addToOdd(l_, l_.CreateFMul(wide(v[0]), wide(v[1])), wide(v[2])), v[0]->getType());
  }

  Val fusable(Val value) {
    if (auto* inst = llvm::dyn_cast<llvm::Instruction>(value)) inst->setHasAllowContract(!o_.precise);
    return value;
  }

  Val real(const Vals& v) {
    using Predicate = llvm::CmpInst::Predicate;
    Val a = v[0];
    Val b = v.back();
    switch (o_.op) {
      case Op::FAdd: return fusable(l_.CreateFAdd(a, b));
      case Op::FSub: return fusable(l_.CreateFSub(a, b));
      case Op::FMul: return fusable(l_.CreateFMul(a, b));
      case Op::FDiv: return l_.CreateFDiv(a, b);
      case Op::Fma: return l_.target.fma ? fma(a, v[1], b) : fmaWithoutInstruction(v);
      case Op::FNeg: return l_.CreateFNeg(a);
      case Op::FAbs: return unary(intrinsic::fabs, a);
      case Op::FMin: return extreme(a, b, true);
      case Op::FMax: return extreme(a, b, false);
      case Op::Saturate: return atMost(o_.ranges[0].within(0, INFINITY) ? a : atLeast(a, real(a, 0)), real(a, 1));
      case Op::Floor: return unary(intrinsic::floor, a);
      case Op::Ceil: return unary(intrinsic::ceil, a);
      case Op::Trunc: return unary(intrinsic::trunc, a);
      case Op::Round: return unary(intrinsic::roundeven, a);
      case Op::Sqrt: return unary(intrinsic::sqrt, a);
      case Op::Rsqrt: return reciprocalRoot(a);
      case Op::FEq: return compare(Predicate::FCMP_OEQ, a, b);
      case Op::FNe: return compare(Predicate::FCMP_UNE, a, b);
      case Op::FLt: return compare(Predicate::FCMP_OLT, a, b);
      case Op::FLe: return compare(Predicate::FCMP_OLE, a, b);
      default: return byLibrary(o_, v);
    }
  }

  // ---- Conversions

  Val toInteger(Val a, bool isSigned) {
    constexpr double kSafe = 0x1p31 - 128;
    llvm::Type* type = resultLike(a);
    if (o_.result == Type::I32 && o_.ranges[0].within(isSigned ? -kSafe : 0, kSafe)) return l_.CreateFPToSI(a, type);
    const double end = std::exp2(bitWidth(o_.result) - (isSigned ? 1 : 0));
    Val raised = atLeast(a, real(a, isSigned ? -end : 0));
    Val whole = isSigned ? l_.CreateFPToSI(raised, type) : l_.CreateFPToUI(raised, type);
    whole = l_.CreateSelect(l_.CreateFCmpOGE(a, real(a, end)), number(whole, allBits(o_.result) >> (isSigned ? 1 : 0)),
                            whole);
    return isSigned ? l_.CreateSelect(l_.CreateFCmpUNO(a, a), number(whole, 0), whole) : whole;
  }

  Val conversion(Val a) {
    switch (o_.op) {
      case Op::ZExt: return l_.CreateZExt(a, resultLike(a));
      case Op::SExt: return l_.CreateSExt(a, resultLike(a));
      case Op::ITrunc: return l_.CreateTrunc(a, resultLike(a));
      case Op::FConvert: return l_.CreateFPCast(a, resultLike(a));
      case Op::SToF: return l_.CreateSIToFP(a, resultLike(a));
      case Op::UToF: return natural(0) ? l_.CreateSIToFP(a, resultLike(a)) : l_.CreateUIToFP(a, resultLike(a));
      case Op::FToS: return toInteger(a, true);
      case Op::FToU: return toInteger(a, false);
      case Op::PackHalf: return l_.CreateZExt(toHalf(l_, a, Rounding::TowardZero), resultLike(a));
      case Op::UnpackHalf: return fromHalf(l_, l_.CreateTrunc(a, Lanes::like(a, l_.getInt16Ty())));
      default: internalError("not a conversion");
    }
  }

  // An f32 has over twice the precision of an f16, so rounding twice gives the same result.
  Val throughSingle(Vals v) {
    if (o_.op == Op::FNeg) return l_.CreateXor(v[0], 0x8000);
    if (o_.op == Op::FAbs) return l_.CreateAnd(v[0], 0x7FFF);
    if (o_.operand == Type::F64) return toHalf(l_, narrowToOdd(l_, v[0]));
    if (o_.op == Op::Fma) {
      Val product = l_.CreateFMul(fromHalf(l_, v[0]), fromHalf(l_, v[1]));
      return toHalf(l_, addToOdd(l_, product, fromHalf(l_, v[2])));
    }
    Operation single = {o_.op, o_.result == Type::F16 ? Type::F32 : o_.result, o_.operand};
    if (o_.operand == Type::F16) {
      single.operand = Type::F32;
      for (Val& operand : v) operand = fromHalf(l_, operand);
    }
    Val result = Arithmetic(l_, single).emit(v);
    return o_.result == Type::F16 ? toHalf(l_, result) : result;
  }

  Lanes& l_;
  const Operation& o_;
};

Op unsignedTwin(Op op) { return op == Op::SDiv ? Op::UDiv : op == Op::SRem ? Op::URem : op; }

}  // namespace

uint64_t wavelaneEvaluate(uint32_t op, uint32_t resultType, uint32_t operandType, uint64_t a, uint64_t b, uint64_t c) {
  const std::array operands = {a, b, c};
  const size_t count = ir::operandCount(static_cast<Op>(op));
  // Denormals are flushed, where they should be, by the processor's mode or by the code around the call.
  return ir::fold({.preservesDenormals = 32}, static_cast<Op>(op), static_cast<Type>(resultType),
                  static_cast<Type>(operandType), std::span(operands).first(count));
}

Term emitArithmetic(Lanes& l, Operation operation, llvm::ArrayRef<Term> operands) {
  if (operation.result == Type::I32 && operands.size() == 2) {
    if (operation.ranges[0].within(0, INT32_MAX) && operation.ranges[1].within(0, INT32_MAX))
      operation.op = unsignedTwin(operation.op);
    if (const auto shaped = keepShape(l, operation.op, operands[0], operands[1])) return *shaped;
  }
  operation.hasUniformDivisor = has(operation.op, ir::kDivides) && operands[1].isUniform();
  const bool uniform = std::ranges::all_of(operands, &Term::isUniform);
  Vals values;
  for (const Term& operand : operands) {
    const bool isCondition = operation.op == Op::Select && values.empty();
    values.push_back(uniform || isCondition ? l.valueOf(operand) : l.vectorOf(operand));
  }
  Val result = Arithmetic(l, operation).emit(values);
  return operation.result == Type::Bool && !uniform ? Term{.vector = result} : l.term(result);
}

Val emitCombine(Lanes& l, ir::Combine combine, Type type, Val a, Val b) {
  if (combine == ir::Combine::Exchange) return b;
  return Arithmetic(l, {ir::operationOf(combine, type), type, type}).emit({a, b});
}

Val constantOf(Lanes& l, Type type, uint64_t bits) {
  return l.CreateBitCast(l.getIntN(bitWidth(type), bits), l.scalarType(type));
}

Val identityOf(Lanes& l, ir::Combine combine, Type type) { return constantOf(l, type, identityBits(combine, type)); }

}  // namespace wavelane::cpu
