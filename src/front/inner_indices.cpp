#include "front/inner_indices.h"

#include <utility>

namespace wavelane::front {

ir::Value* InnerIndices::Bound::test(ir::Builder& b, ir::Hint hint) const {
  ir::Inst* comparison = b.emit(ir::Op::ULt, {index, b.u32(count)}, {ir::Type::Bool});
  comparison->hint = hint;
  return comparison->result();
}

void InnerIndices::add(ir::Value* index, uint32_t count) {
  if (!index->isConstant() || index->bits >= count) bounds_.push_back({index, count});
}

void InnerIndices::addInVariable(ir::Value* index, uint32_t count) {
  if (std::exchange(nested_, true)) add(index, count);
}

ir::Values InnerIndices::checkRead(ir::Builder& b, ir::Values values) const {
  for (const Bound& bound : bounds_) {
    ir::Value* inRange = bound.test(b, ir::Hint::ReadIndex);
    for (ir::Value*& value : values) {
      if (!value->isConstant()) value = b(ir::Op::Select, inRange, value, value);
    }
  }
  return values;
}

void InnerIndices::checkWrite(ir::Builder& b) const {
  for (const Bound& bound : bounds_) bound.test(b, ir::Hint::WriteIndex);
}

void InnerIndices::describe(Arguments& arguments) const {
  arguments.describe(nested_);
  for (const Bound& bound : bounds_) arguments.describe(bound.count);
}

void InnerIndices::forEachIndex(const std::function<void(ir::Value*&)>& visit) {
  for (Bound& bound : bounds_) visit(bound.index);
}

}  // namespace wavelane::front
