// Float arithmetic, comparisons and conversions, and the products of vectors and matrices.
#include "front/spirv/binary/grammar.h"
#include "front/spirv/instructions/handlers.h"
#include "front/spirv/translate/scalars.h"
#include "ir/expr.h"
#include "ir/math.h"
#include "passes/emulate_denormals.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Expr;
using ir::Op;

using OfTwo = Value* (*)(Translator&, Value*, Value*);

Handlers::Expression binary(OfTwo function) {
  return [function](Translator& t, const Instruction& inst) {
    const Values left = t.floatOperand(inst[0]);
    const Values right = t.floatOperand(inst[1]);
    return each([&](Value* x, Value* y) { return function(t, x, y); }, left, right);
  };
}

Handlers::Expression unary(Value* (*function)(ir::Builder&, Value*)) {
  return [function](Translator& t, const Instruction& inst) {
    return each([&](Value* x) { return function(t.b, x); }, t.objects.data(inst[0]));
  };
}

Value* add(Translator& t, Value* x, Value* y) { return t.floats.add(x, y); }
Value* subtract(Translator& t, Value* x, Value* y) { return t.floats.subtract(x, y); }
Value* multiply(Translator& t, Value* x, Value* y) { return t.floats.multiply(x, y); }
/// A cooperative matrix may hold integers.
Value* scale(Translator& t, Value* x, Value* y) { return isFloat(x->type) ? multiply(t, x, y) : t.b(Op::IMul, x, y); }
Value* divide(Translator& t, Value* x, Value* y) { return t.b(Op::FDiv, x, y); }
/// With the sign of x.
Value* remainder(Translator& t, Value* x, Value* y) { return ir::math::fmod(t.b, x, y); }
/// With the sign of y.
Value* modulo(Translator& t, Value* x, Value* y) {
  return precisely(t.b, [&] { return Expr(t.b, x) - (Expr(t.b, x) / y).apply(Op::Floor) * y; }).value();
}

// An ordered comparison is false for NaN. An unordered one is the negation of the ordered one with the opposite sense.
Value* equal(Translator& t, Value* x, Value* y) { return t.b(Op::FEq, x, y); }
Value* less(Translator& t, Value* x, Value* y) { return t.b(Op::FLt, x, y); }
Value* lessOrEqual(Translator& t, Value* x, Value* y) { return t.b(Op::FLe, x, y); }
Value* greater(Translator& t, Value* x, Value* y) { return less(t, y, x); }
Value* greaterOrEqual(Translator& t, Value* x, Value* y) { return lessOrEqual(t, y, x); }
Value* lessOrGreater(Translator& t, Value* x, Value* y) {
  Value* isLess = less(t, x, y);
  return t.b(Op::Or, isLess, greater(t, x, y));
}
Value* notEqual(Translator& t, Value* x, Value* y) { return t.b(Op::FNe, x, y); }
template <OfTwo comparison>
Value* negated(Translator& t, Value* x, Value* y) {
  return t.b(Op::Not, comparison(t, x, y));
}

/// Unlike GLSL's Fma, it must be rounded once.
Values fusedMultiplyAdd(Translator& t, const Instruction& inst) {
  const Type& type = t.resultType(inst);
  if (inst.size() != 3 || !isFloat(type.scalarType())) t.invalid("OpFmaKHR needs three floats");
  for (const Id operand : inst.operands) t.objects.dataOfType(operand, &type);
  if (t.floats.rounding(type.scalarType()) != Rounding::ToNearestEven) t.unsupported("OpFmaKHR under RoundingModeRTZ");
  const Values left = t.floatOperand(inst[0]);
  const Values right = t.floatOperand(inst[1]);
  t.b.precise = true;
  return each([&](Value* x, Value* y, Value* z) { return t.b(Op::Fma, x, y, z); }, left, right,
              t.floatOperand(inst[2]));
}

Handlers::Expression toFloat(Op op) {
  return [op](Translator& t, const Instruction& inst) {
    const ir::Type type = t.resultScalar(inst);
    const Rounding rounding = t.floats.ownRounding(inst).value_or(t.floats.rounding(type));
    return each([&](Value* x) { return float_bits::convert(t.b, op, type, x, rounding); }, t.floatOperand(inst[0]));
  };
}

Handlers::Expression toInteger(Op op) {
  return [op](Translator& t, const Instruction& inst) {
    const Rounding rounding = t.floats.ownRounding(inst).value_or(Rounding::TowardZero);
    const auto convert = [&](Value* x) {
      if (rounding == Rounding::ToNearestEven) x = t.b(Op::Round, x);
      if (rounding == Rounding::Up) x = t.b(Op::Ceil, x);
      if (rounding == Rounding::Down) x = t.b(Op::Floor, x);
      return t.b.convert(op, t.resultScalar(inst), x);
    };
    return each(convert, t.floatOperand(inst[0]));
  };
}

Values quantizeToHalf(Translator& t, const Instruction& inst) {
  const auto quantize = [&](Value* x) {
    Value* half = passes::flushDenormal(t.b, t.b.convert(Op::FConvert, ir::Type::F16, x));
    return t.b.convert(Op::FConvert, ir::Type::F32, half);
  };
  return each(quantize, t.objects.data(inst[0]));
}

/// Of two matrices that are kept column by column. The first has `inner` columns, and the second as many rows.
Values product(Translator& t, const Instruction& inst, size_t inner) {
  const Values left = t.floatOperand(inst[0]);
  const Values right = t.floatOperand(inst[1]);
  const size_t rows = left.size() / inner;
  Values result;
  for (size_t column = 0; column < right.size() / inner; ++column) {
    for (size_t row = 0; row < rows; ++row) {
      const auto term = [&](size_t k) { return t.floats.multiply(right[column * inner + k], left[k * rows + row]); };
      Value* sum = term(0);
      for (size_t k = 1; k < inner; ++k) sum = t.floats.add(term(k), sum);
      result.push_back(sum);
    }
  }
  return result;
}

Values rowTimes(Translator& t, const Instruction& inst) { return product(t, inst, t.objects.data(inst[0]).size()); }
Values matrixTimes(Translator& t, const Instruction& inst) { return product(t, inst, t.objects[inst[0]].type->length); }
Values outerProduct(Translator& t, const Instruction& inst) { return product(t, inst, 1); }

}  // namespace

void addFloatInstructions(Handlers& on) {
  on.arithmetic(spv::OpFNegate, unary(ir::math::negate));
  on.arithmetic(spv::OpFAdd, binary(add));
  on.arithmetic(spv::OpFSub, binary(subtract));
  for (const spv::Op op : {spv::OpFMul, spv::OpVectorTimesScalar}) on.arithmetic(op, binary(multiply));
  on.arithmetic(spv::OpMatrixTimesScalar, binary(scale));
  on.arithmetic(spv::OpFDiv, binary(divide));
  on.arithmetic(spv::OpFRem, binary(remainder));
  on.arithmetic(spv::OpFMod, binary(modulo));
  on.arithmetic(newer::OpFmaKHR, fusedMultiplyAdd);

  on.arithmetic(spv::OpDot, rowTimes);
  on.arithmetic(spv::OpVectorTimesMatrix, rowTimes);
  on.arithmetic(spv::OpMatrixTimesVector, matrixTimes);
  on.arithmetic(spv::OpMatrixTimesMatrix, matrixTimes);
  on.arithmetic(spv::OpOuterProduct, outerProduct);

  on.expression(spv::OpIsNan, unary(ir::math::isNan));
  on.expression(spv::OpIsInf, unary(ir::math::isInf));
  on.expression(spv::OpFOrdEqual, binary(equal));
  on.expression(spv::OpFOrdNotEqual, binary(lessOrGreater));
  on.expression(spv::OpFOrdLessThan, binary(less));
  on.expression(spv::OpFOrdLessThanEqual, binary(lessOrEqual));
  on.expression(spv::OpFOrdGreaterThan, binary(greater));
  on.expression(spv::OpFOrdGreaterThanEqual, binary(greaterOrEqual));
  on.expression(spv::OpFUnordEqual, binary(negated<lessOrGreater>));
  on.expression(spv::OpFUnordNotEqual, binary(notEqual));
  on.expression(spv::OpFUnordLessThan, binary(negated<greaterOrEqual>));
  on.expression(spv::OpFUnordLessThanEqual, binary(negated<greater>));
  on.expression(spv::OpFUnordGreaterThan, binary(negated<lessOrEqual>));
  on.expression(spv::OpFUnordGreaterThanEqual, binary(negated<less>));

  on.arithmetic(spv::OpFConvert, toFloat(Op::FConvert));
  on.expression(spv::OpConvertSToF, toFloat(Op::SToF));
  on.expression(spv::OpConvertUToF, toFloat(Op::UToF));
  on.expression(spv::OpConvertFToS, toInteger(Op::FToS));
  on.expression(spv::OpConvertFToU, toInteger(Op::FToU));
  on.expression(spv::OpQuantizeToF16, quantizeToHalf);
}

}  // namespace wavelane::spirv_reader
