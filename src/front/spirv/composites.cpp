// Vectors, matrices, arrays and structs as values. A matrix's scalars go column by column.
#include "front/spirv/translator.h"
#include "ir/expr.h"
#include "ir/math.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Op;

/// Where a part starts among the scalars.
ptrdiff_t startOf(const Type* type, std::span<const uint32_t> path) {
  uint64_t start = 0;
  for (uint32_t index : path) {
    start += type->is(spv::OpTypeStruct) ? type->starts.at(index) : index * type->part().scalars;
    type = &type->part(index);
  }
  return static_cast<ptrdiff_t>(start);
}

ir::Values minorOf(const ir::Values& matrix, size_t order, size_t column, size_t row) {
  ir::Values rest;
  for (size_t i = 0; i < matrix.size(); ++i) {
    if (i / order != column && i % order != row) rest.push_back(matrix[i]);
  }
  return rest;
}

}  // namespace

bool Translator::composite(const Instruction& inst) {
  Values result;
  const auto append = [&](Id id) { result.insert(result.end(), data(id).begin(), data(id).end()); };
  const auto window = [&](const Values& whole, ptrdiff_t start, uint64_t count) {
    if (static_cast<uint64_t>(start) + count > whole.size()) fail("an index of " + inst.name() + " is out of range");
    return start;
  };
  const auto isIndex = [&](Id id, size_t i) { return b_(Op::IEq, scalar(id), b_.constant(scalar(id)->type, i)); };
  switch (inst.op) {
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite:
    case spv::OpCompositeConstruct:
      layoutOf(typeOf(inst.type));  // For its limits.
      std::ranges::for_each(inst.operands, append);
      break;
    case spv::OpCopyLogical: append(inst[0]); break;
    case spv::OpCompositeExtract: {
      const Values& whole = data(inst[0]);
      const uint64_t count = typeOf(inst.type).scalars;
      std::copy_n(whole.begin() + window(whole, startOf(object(inst[0]).type, inst.from(1)), count), count,
                  std::back_inserter(result));
      break;
    }
    case spv::OpCompositeInsert:
      append(inst[1]);
      std::ranges::copy(data(inst[0]), result.begin() + window(result, startOf(&typeOf(inst.type), inst.from(2)),
                                                               data(inst[0]).size()));
      break;
    case spv::OpVectorShuffle: {
      append(inst[0]);
      append(inst[1]);
      const Values both = std::exchange(result, {});
      for (uint32_t index : inst.from(2)) result.push_back(both[index < both.size() ? index : 0]);
      break;
    }
    case spv::OpVectorExtractDynamic:
      result = zeros(typeOf(inst.type));
      for (size_t i = 0; i < data(inst[0]).size(); ++i)
        result[0] = b_(Op::Select, isIndex(inst[1], i), data(inst[0])[i], result[0]);
      break;
    case spv::OpVectorInsertDynamic:
      append(inst[0]);
      for (size_t i = 0; i < result.size(); ++i)
        result[i] = b_(Op::Select, isIndex(inst[2], i), scalar(inst[1]), result[i]);
      break;
    case spv::OpSelect:
      result = each([&](Value* x, Value* y, Value* condition) { return b_(Op::Select, condition, x, y); },
                    data(inst[1]), data(inst[2]), data(inst[0]));
      break;
    case spv::OpAny:
    case spv::OpAll: result = {fold(inst.op == spv::OpAny ? Op::Or : Op::And, data(inst[0]))}; break;
    default: return false;
  }
  define(inst, std::move(result));
  return true;
}

ir::Value* Translator::fold(Op op, const Values& values) {
  Value* result = values[0];
  for (Value* value : std::span(values).subspan(1)) result = b_(op, result, value);
  return result;
}

ir::Value* Translator::dot(const Values& x, const Values& y) { return multiply(x, y, x.size())[0]; }

/// `left` has `inner` columns, and `right` as many rows.
ir::Values Translator::multiply(const Values& left, const Values& right, size_t inner) {
  const size_t rows = left.size() / inner;
  Values product;
  for (size_t i = 0; i < rows * (right.size() / inner); ++i) {
    Values terms;
    for (size_t k = 0; k < inner; ++k)
      terms.push_back(b_(Op::FMul, left[k * rows + i % rows], right[i / rows * inner + k]));
    product.push_back(fold(Op::FAdd, terms));
  }
  return product;
}

ir::Value* Translator::determinant(const Values& matrix, size_t order) {
  if (order == 1) return matrix[0];
  Values terms;
  for (size_t row = 0; row < order; ++row) {
    Value* term = b_(Op::FMul, matrix[row], determinant(minorOf(matrix, order, 0, row), order - 1));
    terms.push_back(row % 2 == 0 ? term : b_(Op::FNeg, term));
  }
  return fold(Op::FAdd, terms);
}

ir::Values Translator::inverse(const Values& matrix, size_t order) {
  const ir::Expr scale(b_, ir::math::rcp(b_, determinant(matrix, order)));
  Values result;
  for (size_t i = 0; i < matrix.size(); ++i) {
    const ir::Expr term = scale * determinant(minorOf(matrix, order, i % order, i / order), order - 1);
    result.push_back(((i % order + i / order) % 2 == 0 ? term : -term).value());
  }
  return result;
}

bool Translator::matrix(const Instruction& inst) {
  switch (inst.op) {
    case spv::OpDot:
    case spv::OpVectorTimesMatrix: define(inst, multiply(data(inst[0]), data(inst[1]), data(inst[0]).size())); break;
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix:
      define(inst, multiply(data(inst[0]), data(inst[1]), object(inst[0]).type->length));
      break;
    case spv::OpOuterProduct: define(inst, multiply(data(inst[0]), data(inst[1]), 1)); break;
    case spv::OpTranspose: {
      const Values& from = data(inst[0]);
      const size_t columns = object(inst[0]).type->length;
      Values result;
      for (size_t i = 0; i < from.size(); ++i)
        result.push_back(from[i % columns * (from.size() / columns) + i / columns]);
      define(inst, std::move(result));
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace wavelane::spirv_reader
