// Making, taking apart, copying and choosing values: vectors, matrices, arrays and structs, as flat lists of scalars.
#include <algorithm>
#include <span>

#include "front/spirv/binary/grammar.h"
#include "front/spirv/instructions/handlers.h"
#include "front/spirv/translate/scalars.h"
#include "front/vectors.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Op;

Values joined(Translator& t, std::span<const uint32_t> ids) {
  Values result;
  for (const Id id : ids) {
    const Values& part = t.objects.data(id);
    result.insert(result.end(), part.begin(), part.end());
  }
  return result;
}

Values replicate(Translator& t, const Instruction& inst) {
  const Type& type = t.resultType(inst);
  t.types.layoutOf(type);  // For its limits.
  const size_t count = type.is(spv::OpTypeStruct) ? type.parts.size() : type.length;
  if (count == 0) t.invalid(inst.name() + " needs a composite type");
  Values result;
  for (size_t i = 0; i < count; ++i) {
    const Values& part = t.objects.dataOfType(inst[0], &type.part(i));
    result.insert(result.end(), part.begin(), part.end());
  }
  t.spend(result.size());
  return result;
}

Values construct(Translator& t, const Instruction& inst) {
  if (t.resultType(inst).isCooperative()) return replicate(t, inst);
  t.types.layoutOf(t.resultType(inst));  // For its limits.
  return joined(t, inst.operands);
}

/// Where the part that the path leads to starts among the scalars of the whole. It has `count` of them.
ptrdiff_t startOf(Translator& t, const Instruction& inst, const Type& whole, std::span<const uint32_t> path,
                  uint64_t count) {
  const Type* type = &whole;
  uint64_t start = 0;
  for (uint32_t index : path) {
    // A module cannot know the length, so it may hold an index past it in code that never runs.
    if (type->isCooperative()) index = std::min(index, type->length - 1);
    start += type->is(spv::OpTypeStruct) ? type->starts.at(index) : index * type->part().scalars;
    type = &type->part(index);
  }
  if (start + count > whole.scalars) t.fail("an index of " + inst.name() + " is out of range");
  return static_cast<ptrdiff_t>(start);
}

Values extract(Translator& t, const Instruction& inst) {
  const Values& whole = t.objects.data(inst[0]);
  const uint64_t count = t.resultType(inst).scalars;
  const auto first = whole.begin() + startOf(t, inst, *t.objects[inst[0]].type, inst.from(1), count);
  return {first, first + static_cast<ptrdiff_t>(count)};
}

Values insert(Translator& t, const Instruction& inst) {
  const Values& part = t.objects.data(inst[0]);
  Values result = t.objects.data(inst[1]);
  std::ranges::copy(part, result.begin() + startOf(t, inst, *t.objects[inst[1]].type, inst.from(2), part.size()));
  return result;
}

/// The index 0xFFFFFFFF stands for an undefined component.
Values shuffle(Translator& t, const Instruction& inst) {
  const Values both = joined(t, inst.operands.first(2));
  Values result;
  for (const uint32_t index : inst.from(2)) result.push_back(both.at(index < both.size() ? index : 0));
  return result;
}

Value* isIndex(Translator& t, Id index, size_t i) {
  Value* given = t.objects.scalar(index);
  return t.b(Op::IEq, given, t.b.constant(given->type, i));
}

Values extractDynamic(Translator& t, const Instruction& inst) {
  const Values& vector = t.objects.data(inst[0]);
  Value* chosen = t.b.constant(t.resultScalar(inst), 0);
  for (size_t i = 0; i < vector.size(); ++i) chosen = t.b(Op::Select, isIndex(t, inst[1], i), vector[i], chosen);
  return {chosen};
}

Values insertDynamic(Translator& t, const Instruction& inst) {
  Values result = t.objects.data(inst[0]);
  for (size_t i = 0; i < result.size(); ++i)
    result[i] = t.b(Op::Select, isIndex(t, inst[2], i), t.objects.scalar(inst[1]), result[i]);
  return result;
}

Values select(Translator& t, const Instruction& inst) {
  return each([&](Value* x, Value* y, Value* condition) { return t.b(Op::Select, condition, x, y); },
              t.objects.data(inst[1]), t.objects.data(inst[2]), t.objects.data(inst[0]));
}

Handlers::Expression reduce(Op op) {
  return [op](Translator& t, const Instruction& inst) {
    return Values{front::vectors::fold(t.b, op, t.objects.data(inst[0]))};
  };
}

Values transpose(Translator& t, const Instruction& inst) {
  return front::vectors::transpose(t.objects.data(inst[0]), t.objects[inst[0]].type->length);
}

void copyObject(Translator& t, const Instruction& inst) { t.objects.define(inst.result, t.objects[inst[0]]); }
Values copyLogical(Translator& t, const Instruction& inst) { return t.objects.data(inst[0]); }
/// For the instructions that only tell an optimiser something about a value.
Values passOn(Translator& t, const Instruction& inst) { return t.objects.dataOfType(inst[0], &t.resultType(inst)); }

}  // namespace

void addCompositeInstructions(Handlers& on) {
  for (const spv::Op op : {spv::OpCompositeConstruct, spv::OpConstantComposite, spv::OpSpecConstantComposite})
    on.expression(op, construct);
  for (const spv::Op op : {newer::OpCompositeConstructReplicateEXT, newer::OpConstantCompositeReplicateEXT,
                           newer::OpSpecConstantCompositeReplicateEXT}) {
    on.expression(op, replicate);
  }
  on.expression(spv::OpCompositeExtract, extract);
  on.expression(spv::OpCompositeInsert, insert);
  on.expression(spv::OpVectorShuffle, shuffle);
  on.expression(spv::OpVectorExtractDynamic, extractDynamic);
  on.expression(spv::OpVectorInsertDynamic, insertDynamic);
  on.expression(spv::OpSelect, select);
  on.expression(spv::OpAny, reduce(Op::Or));
  on.expression(spv::OpAll, reduce(Op::And));
  on.expression(spv::OpTranspose, transpose);
  on.statement(spv::OpCopyObject, copyObject);
  on.expression(spv::OpCopyLogical, copyLogical);
  on.expression(spv::OpExpectKHR, passOn);
  on.expression(newer::OpFreezeKHR, passOn);
  on.statement(spv::OpAssumeTrueKHR, [](Translator&, const Instruction&) {});  // A promise, which no device takes up.
}

}  // namespace wavelane::spirv_reader
