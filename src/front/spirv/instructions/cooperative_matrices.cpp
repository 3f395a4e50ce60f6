// The product of cooperative matrices, and their length. Their other arithmetic is that of any composite.
#include <fmt/core.h>

#include "front/spirv/binary/grammar.h"
#include "front/spirv/instructions/handlers.h"
#include "front/spirv/translate/scalars.h"
#include "ir/expr.h"
#include "ir/matrix_product.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Expr;
using ir::Op;

/// The Cooperative Matrix Operands.
enum Flag : uint32_t { kASigned = 1, kBSigned = 2, kCSigned = 4, kResultSigned = 8, kSaturates = 16, kAllFlags = 31 };

Values converted(Translator& t, const Values& values, ir::Type to, bool isSigned) {
  return each([&](Value* x) { return isFloat(to) ? t.b.convert(Op::FConvert, to, x) : resize(t.b, x, to, isSigned); },
              values);
}

ir::MatrixProduct shapeOfProduct(Translator& t, const Instruction& inst) {
  const auto shapeOf = [&](Id id) { return t.matrices.shapeOf(*t.objects[id].type); };
  const MatrixShape result = t.matrices.shapeOf(t.resultType(inst));
  const uint32_t depth = shapeOf(inst[0]).columns;
  if (shapeOf(inst[0]) != MatrixShape{result.rows, depth, MatrixUse::A} ||
      shapeOf(inst[1]) != MatrixShape{depth, result.columns, MatrixUse::B} || shapeOf(inst[2]) != result ||
      result.use != MatrixUse::Accumulator) {
    t.invalid("the sizes or the uses of the matrices do not suit " + inst.name());
  }
  // By columns, the result is the transpose of B times that of A.
  if (t.matrices.goesByColumns(MatrixUse::Accumulator))
    return {result.columns, result.rows, depth, !t.matrices.goesByColumns(MatrixUse::B)};
  return {result.rows, result.columns, depth, t.matrices.goesByColumns(MatrixUse::A)};
}

/// Sums have at least 32 bits, so those of 16-bit floats are rounded only once.
ir::Type typeOfSums(Translator& t, const Instruction& inst) {
  const ir::Type result = t.resultScalar(inst);
  unsigned bits = bitWidth(result);
  for (size_t i = 0; i < 3; ++i) {
    const ir::Type operand = t.objects.scalar(inst[i])->type;
    if (isFloat(operand) != isFloat(result)) t.unsupported(inst.name() + " of both floats and integers");
    bits = std::max(bits, bitWidth(operand));
  }
  if (isFloat(result)) return bits == 64 ? ir::Type::F64 : ir::Type::F32;
  return bits == 64 ? ir::Type::I64 : ir::Type::I32;
}

Values product(Translator& t, const Instruction& inst, const Values& addend) {
  const ir::Type type = addend[0]->type;
  Values left = converted(t, t.objects.data(inst[0]), type, (inst[3] & kASigned) != 0);
  Values right = converted(t, t.objects.data(inst[1]), type, (inst[3] & kBSigned) != 0);
  if (t.matrices.goesByColumns(MatrixUse::Accumulator)) std::swap(left, right);
  Values operands = std::move(left);
  operands.insert(operands.end(), right.begin(), right.end());
  operands.insert(operands.end(), addend.begin(), addend.end());
  const ir::MatrixProduct shape = shapeOfProduct(t, inst);
  ir::Inst* made = t.b.emit(Op::WaveMultiply, std::move(operands), std::vector(addend.size(), type));
  made->set(ir::Immediate::Shape, shape.encoded());
  return made->results;
}

/// Only the addition of C saturates: the result is undefined if A x B overflows.
Values saturatingSum(Translator& t, const Instruction& inst, ir::Type typeOfProduct) {
  if (typeOfProduct != ir::Type::I32) t.unsupported("a saturating " + inst.name() + " of floats or 64-bit integers");
  const Values addend = converted(t, t.objects.data(inst[2]), ir::Type::I64, (inst[3] & kCSigned) != 0);
  const Values products = converted(t, product(t, inst, Values(addend.size(), t.b.u32(0))), ir::Type::I64,
                                    (inst[3] & (kASigned | kBSigned)) != 0);
  const int64_t range = int64_t{1} << bitWidth(t.resultScalar(inst));
  const int64_t least = (inst[3] & kResultSigned) != 0 ? -range / 2 : 0;
  const auto add = [&](Value* x, Value* y) {
    return (Expr(t.b, x) + y).apply(Op::SMax, least).apply(Op::SMin, least + range - 1).value();
  };
  return each(add, products, addend);
}

Values multiplyAdd(Translator& t, const Instruction& inst) {
  const uint32_t flags = inst[3];
  if (flags > kAllFlags) t.unsupported(fmt::format("the operand {:#x} of {}", flags & ~kAllFlags, inst.name()));
  shapeOfProduct(t, inst);  // For its checks.
  const ir::Type type = typeOfSums(t, inst);
  const Values sums = (flags & kSaturates) != 0
                          ? saturatingSum(t, inst, type)
                          : product(t, inst, converted(t, t.objects.data(inst[2]), type, (flags & kCSigned) != 0));
  return converted(t, sums, t.resultScalar(inst), false);
}

Values length(Translator& t, const Instruction& inst) {
  const Type& matrix = t.types[inst[0]];
  if (!matrix.isCooperative() || !t.resultType(inst).is(spv::OpTypeInt) || t.resultScalar(inst) != ir::Type::I32)
    t.invalid(inst.name() + " needs the type of a cooperative matrix, and gives a 32-bit integer");
  return {t.b.u32(matrix.length)};
}

}  // namespace

void addCooperativeMatrixInstructions(Handlers& on) {
  on.statement(newer::OpTypeCooperativeMatrixKHR,
               [](Translator& t, const Instruction& inst) { t.matrices.declare(inst); });
  on.arithmetic(newer::OpCooperativeMatrixMulAddKHR, multiplyAdd);
  on.expression(newer::OpCooperativeMatrixLengthKHR, length);
}

}  // namespace wavelane::spirv_reader
