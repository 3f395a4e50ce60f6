#include "back/cpu/wave/steps.h"

namespace wavelane::cpu {

using namespace ir;

void countedLoop(Builder& b, Value* first, Value* end, const std::function<void(Value*)>& body) {
  if (first->is(0) && end->is(1)) return body(first);
  Inst* loop = b.loop({first}, [&](Inst* self) {
    Value* index = self->parameters[0];
    b.exitIf(b(Op::ULe, end, index), self);
    body(index);
    return Values{b(Op::IAdd, index, b.u32(1))};
  });
  loop->set(Immediate::Bounded, 1);
}

void forEachPack(Builder& b, const Layout& layout, const std::function<void(Value*)>& body) {
  Value* groups = b.u32(layout.groups);
  Value* first = b(Op::UDiv, b.id(Op::GroupId, 0), groups);
  Value* end = b(Op::UDiv, b(Op::IAdd, b.id(Op::RunEnd, 0), b.u32(layout.groups - 1)), groups);
  countedLoop(b, first, end, [&](Value* pack) { body(b(Op::IMul, pack, groups)); });
}

StepIds::StepIds(Builder& b, const Layout& layout, Value* firstGroup, Value* step, Value* row) {
  const auto times = [&](Value* value, unsigned factor) { return b(Op::IMul, value, b.u32(factor)); };
  const auto quotient = [&](Value* value, unsigned divisor) { return b(Op::UDiv, value, b.u32(divisor)); };
  const auto remainder = [&](Value* value, unsigned divisor) { return b(Op::URem, value, b.u32(divisor)); };
  const Size3 size = b.kernel().entry.groupSize;
  const unsigned stepsInRow = layout.rowSlots / layout.lanes;

  Value* lane = b(Op::WaveLane);
  Value* slot = b(Op::IAdd, times(step, layout.lanes), lane);
  Value* column = slot;
  if (row != nullptr) {
    slot = b(Op::IAdd, times(row, layout.rowSlots), column);
  } else if (layout.rows == 1) {
    row = b.u32(0);
  } else if (layout.rowSlots % layout.lanes == 0) {
    row = quotient(step, stepsInRow);
    column = b(Op::IAdd, times(remainder(step, stepsInRow), layout.lanes), lane);
  } else if (layout.lanes % layout.rowSlots == 0) {
    row = b(Op::IAdd, times(step, layout.lanes / layout.rowSlots), quotient(lane, layout.rowSlots));
    column = remainder(lane, layout.rowSlots);
  } else {
    row = quotient(slot, layout.rowSlots);
    column = remainder(slot, layout.rowSlots);
  }

  const bool packed = layout.groups > 1;
  group_ = packed ? b(Op::IAdd, firstGroup, quotient(column, size[0])) : firstGroup;
  local_[0] = size[0] == 1 ? b.u32(0) : packed ? remainder(column, size[0]) : column;
  local_[1] = size[2] == 1 ? row : remainder(row, size[1]);
  local_[2] = size[2] == 1 ? b.u32(0) : quotient(row, size[1]);
  index_ = layout.rowSlots == size[0] && size[0] > 1 ? slot : b(Op::IAdd, times(row, size[0]), local_[0]);

  occupied_ = b.boolean(true);
  const auto need = [&](Value* value, Value* limit) { occupied_ = b(Op::And, b(Op::ULt, value, limit), occupied_); };
  if (layout.rowSlots != layout.groups * size[0]) need(column, b.u32(layout.groups * size[0]));
  if (const unsigned slots = layout.rowSlots * layout.rows; slots % layout.lanes != 0) need(slot, b.u32(slots));
  if (layout.partialPacks) need(group_, b.id(Op::RunEnd, 0));
}

Value* StepIds::replacement(const Inst& inst) const {
  if (!isThreadId(inst)) return nullptr;
  return inst.op == Op::LocalId ? local_[inst.axis()] : inst.op == Op::LocalIndex ? index_ : group_;
}

}  // namespace wavelane::cpu
