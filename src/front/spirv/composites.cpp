// Vectors, matrices, arrays and structs as values. A matrix's scalars go column by column.
#include "front/spirv/translator.h"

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
    case spv::OpAll: result = {vectors::fold(b_, inst.op == spv::OpAny ? Op::Or : Op::And, data(inst[0]))}; break;
    default: return false;
  }
  define(inst, std::move(result));
  return true;
}

/// In the order of columns, a product is that of the transposes in reverse.
bool Translator::matrix(const Instruction& inst) {
  const auto multiply = [&](size_t inner) { define(inst, vectors::product(b_, data(inst[1]), data(inst[0]), inner)); };
  switch (inst.op) {
    case spv::OpDot:
    case spv::OpVectorTimesMatrix: multiply(data(inst[0]).size()); break;
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix: multiply(object(inst[0]).type->length); break;
    case spv::OpOuterProduct: multiply(1); break;
    case spv::OpTranspose: define(inst, vectors::transpose(data(inst[0]), object(inst[0]).type->length)); break;
    default: return false;
  }
  return true;
}

}  // namespace wavelane::spirv_reader
