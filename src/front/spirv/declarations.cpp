// Types, constants, and the variables that are not resources.
#include <fmt/core.h>

#include "front/layout.h"
#include "front/spirv/translator.h"
#include "ir/evaluate.h"
#include "ir/expr.h"
#include "support/text.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Op;

constexpr uint64_t kMaxTypeBytes = uint64_t{1} << 31;

std::optional<ScalarType> scalarOf(const Instruction& inst) {
  using enum ScalarType;
  if (inst.op == spv::OpTypeBool) return Bool;
  const uint32_t width = inst[0];
  if (width != 16 && width != 32 && width != 64) return std::nullopt;
  const auto choices = inst.op == spv::OpTypeFloat ? std::array{Float16, Float32, Float64}
                       : inst[1] != 0              ? std::array{Int16, Int32, Int64}
                                                   : std::array{UInt16, UInt32, UInt64};
  return choices[width / 32];
}

std::optional<uint64_t> parseLiteral(std::string_view text, ir::Type type) {
  if (text == "true" || text == "false") text = text == "true" ? "1" : "0";
  if (isFloat(type)) {
    const auto real = parseAs<double>(text);
    return real ? std::optional(ir::floatBits(type, *real)) : std::nullopt;
  }
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const auto magnitude = text.starts_with("0x") ? parseAs<uint64_t>(text.substr(2), 16) : parseAs<uint64_t>(text);
  if (!magnitude || *magnitude > (negative ? allBits(type) / 2 + 1 : allBits(type))) return std::nullopt;
  return negative ? -*magnitude : *magnitude;
}

}  // namespace

bool Translator::declare(const Instruction& inst) {
  if (inst.op >= spv::OpTypeVoid && inst.op <= spv::OpTypeFunction) return declareType(inst), true;
  switch (inst.op) {
    case spv::OpConstant:
    case spv::OpConstantTrue:
    case spv::OpConstantFalse:
    case spv::OpSpecConstant:
    case spv::OpSpecConstantTrue:
    case spv::OpSpecConstantFalse: declareConstant(inst); break;
    case spv::OpSpecConstantOp:
      translate({static_cast<spv::Op>(inst[0]), inst.type, inst.result, inst.from(1), inst.location});
      break;
    case spv::OpUndef:
    case spv::OpConstantNull:
      if (typeOf(inst.type).isData) define(inst, zeros(typeOf(inst.type)));
      break;
    case spv::OpVariable:
      if (inst[0] == spv::StorageClassFunction) {
        declareVariable(inst);
      } else if (inst[0] == spv::StorageClassPushConstant || binary_.decoration(inst.result, spv::DecorationBinding)) {
        declareResource(inst);
      } else {
        unusedVariables_[inst.result] = &inst;
      }
      break;
    default: return false;
  }
  return true;
}

void Translator::declareType(const Instruction& inst) {
  Type type{inst.result, inst};
  if (inst.op >= spv::OpTypeBool && inst.op <= spv::OpTypeFloat) {
    const auto scalar = scalarOf(inst);
    if (!scalar) unsupported(fmt::format("{} of {} bits", inst.name(), inst[0]));
    type.scalar = *scalar;
    type.scalars = 1;
  } else if (inst.op == spv::OpTypeStruct) {
    for (Id member : inst.operands) {
      type.parts.push_back(&typeOf(member));
      type.starts.push_back(
          std::exchange(type.scalars, std::min(type.scalars + typeOf(member).scalars, kMaxTypeBytes)));
    }
  } else if (inst.op == spv::OpTypeOpaque) {
    unsupported(inst.name());
  } else if (inst.op != spv::OpTypeVoid && inst.op != spv::OpTypeFunction && inst.op != spv::OpTypeSampler) {
    type.parts = {&typeOf(inst[inst.op == spv::OpTypePointer ? 1 : 0])};
    type.scalar = type.part().scalar;
    if (inst.op == spv::OpTypeVector || inst.op == spv::OpTypeMatrix) type.length = inst[1];
    if (inst.op == spv::OpTypeArray) type.length = number(inst[1]);
    if (inst.op == spv::OpTypeArray && type.length == 0) fail("an array's length is 0");
    if (inst.op == spv::OpTypeVector && type.length > 4) unsupported("OpTypeVector of more than four components");
    type.scalars = std::min(type.part().scalars * type.length, kMaxTypeBytes);
  }
  type.isData = inst.op != spv::OpTypePointer && (inst.op < spv::OpTypeImage || inst.op > spv::OpTypeSampledImage);
  for (const Type* part : type.parts) {
    type.isData &= part->isData;
    type.nodes += part->nodes;
  }
  types_[inst.result] = std::move(type);
}

void Translator::declareConstant(const Instruction& inst) {
  const bool isTrue = inst.op == spv::OpConstantTrue || inst.op == spv::OpSpecConstantTrue;
  uint64_t bits = isTrue ? 1 : inst[0] | uint64_t{inst[1]} << 32;
  if (const auto id = binary_.decoration(inst.result, spv::DecorationSpecId)) {
    for (const std::string& key : {std::to_string(*id), binary_.nameOf(inst.result)}) {
      specializable_.push_back(key);
      const auto given = options_.specializations.find(key);
      if (given == options_.specializations.end()) continue;
      const auto parsed = parseLiteral(given->second, scalarType(inst));
      if (!parsed) fail(fmt::format("the specialisation constant '{}' cannot hold '{}'", key, given->second));
      bits = *parsed;
    }
  }
  define(inst, {b_.constant(scalarType(inst), bits)});
}

void Translator::findGroupSize(const EntryPoint& entryPoint) {
  Size3& size = kernel_.entry.groupSize;
  for (const Instruction& mode : binary_.modes) {
    if (mode[0] != entryPoint.function) continue;
    if (mode[1] == spv::ExecutionModeLocalSize) size = {mode[2], mode[3], mode[4]};
    if (mode[1] == spv::ExecutionModeLocalSizeId) size = {number(mode[2]), number(mode[3]), number(mode[4])};
  }
  for (const Instruction& inst : binary_.declarations) {
    const bool composite = inst.op == spv::OpConstantComposite || inst.op == spv::OpSpecConstantComposite;
    if (composite && inst.size() == 3 &&
        binary_.decoration(inst.result, spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize) {
      size = {number(inst[0]), number(inst[1]), number(inst[2])};
    }
  }
}

const DataType& Translator::layoutOf(const Type& type) {
  if (!type.isData) unsupported("a variable that holds a pointer, an image or a sampler");
  if (type.scalars > kMaxScalars) fail(fmt::format("a variable or a value may hold {} scalars", kMaxScalars));
  work_ += type.nodes;
  const auto [entry, isNew] = layouts_.try_emplace(type.id);
  if (isNew) entry->second = describe(type, false);
  return entry->second;
}

/// A matrix's layout is a decoration of the struct member around it. As in DXC, a column is a row of ours.
DataType Translator::describe(const Type& type, bool laidOut, Id owner, uint32_t member) const {
  DataType result{.scalar = type.scalar};
  const uint32_t bytes = front::scalarSize(type.scalar);
  if (type.is(spv::OpTypeMatrix)) {
    result = {DataType::Kind::Matrix, type.scalar, type.length, type.part().length};
    result.rowMajor = !binary_.decoration(owner, spv::DecorationRowMajor, member);
    const auto [vectors, length] =
        result.rowMajor ? std::pair(result.rows, result.columns) : std::pair(result.columns, result.rows);
    result.stride = binary_.decoration(owner, spv::DecorationMatrixStride, member).value_or(length * bytes);
    if (result.stride < length * bytes || result.stride > kMaxScalars) fail("a MatrixStride does not suit its matrix");
    result.size = (vectors - 1) * result.stride + length * bytes;
  } else if (type.isArray() || type.is(spv::OpTypeStruct)) {
    describeParts(result, type, laidOut, owner, member);
  } else {
    if (type.is(spv::OpTypeVector)) result = {DataType::Kind::Vector, type.scalar, 1, type.length};
    result.size = result.columns * bytes;
  }
  return result;
}

void Translator::describeParts(DataType& result, const Type& type, bool laidOut, Id owner, uint32_t member) const {
  uint64_t size = 0;
  if (type.isArray()) {
    result = {.kind = DataType::Kind::Array,
              .count = type.length,
              .members = {{.type = describe(type.part(), laidOut, owner, member)}}};
    result.stride = binary_.decoration(type.id, spv::DecorationArrayStride).value_or(0);
    const uint32_t elementSize = result.members[0].type.size;
    if (laidOut && result.stride < std::max(elementSize, 1U))
      fail("an array in a buffer needs an ArrayStride that holds its element");
    if (type.part().scalars == 0) fail("an array's element is empty");
    if (type.length != 0) size = uint64_t{type.length - 1} * result.stride + elementSize;
  } else {
    result = {.kind = DataType::Kind::Struct, .name = binary_.nameOf(type.id)};
    for (uint32_t i = 0; i < type.parts.size(); ++i) {
      const auto offset = binary_.decoration(type.id, spv::DecorationOffset, i);
      if (laidOut && !offset) fail("a member of a buffer needs an Offset");
      const std::string name = binary_.nameOf(type.id, i);
      result.members.push_back({name.empty() ? fmt::format("_{}", i) : name, offset.value_or(0),
                                describe(type.part(i), laidOut, type.id, i)});
      size = std::max(size, uint64_t{result.members[i].offset} + result.members[i].type.size);
    }
  }
  if (size >= kMaxTypeBytes) fail("a type is 2 GiB or larger");
  result.size = static_cast<uint32_t>(size);
}

void Translator::declareVariable(const Instruction& inst) {
  const Type& type = typeOf(inst.type).part();
  const uint32_t storage = inst[0];
  const auto which = binary_.decoration(inst.result, spv::DecorationBuiltIn);
  const bool shared = storage == spv::StorageClassWorkgroup;
  if (!shared && !which && storage != spv::StorageClassFunction && storage != spv::StorageClassPrivate) {
    unsupported(fmt::format("OpVariable of storage class {} without a binding", storage));
  }
  if (shared && binary_.decoration(type.id, spv::DecorationBlock))
    unsupported("workgroup memory with an explicit layout");
  const std::string name = binary_.nameOf(inst.result);
  const front::Place place = places_.allocate(name.empty() ? fmt::format("%{}", inst.result) : name, layoutOf(type),
                                              shared ? ir::Space::GroupShared : ir::Space::Private);
  objects_[inst.result] = {.type = &type, .place = place};
  if (!which && inst.size() < 2) return;
  const Values initial = which ? builtIn(*which) : data(inst[1]);
  if (!std::ranges::equal(initial, front::flatten(*place.type), {}, &Value::type))
    fail("a built-in variable has the wrong type");
  if (!shared) return places_.store(place, initial);
  std::vector<uint64_t> bits;
  for (const Value* value : initial) bits.push_back(value->bits);
  places_.initialiseShared(place, bits);
  initialisesGroupMemory_ = true;
}

ir::Values Translator::builtIn(uint32_t which) {
  const auto ids = [&](Op op) { return Values{b_.id(op, 0), b_.id(op, 1), b_.id(op, 2)}; };
  const auto read = [&](Op op) { return ir::Expr(b_, b_.op(op, {})); };
  const auto lanes = [&](Value* first, const ir::Expr& end) {
    const Values excluded = lanesBelow(first);
    return each([&](Value* all, Value* low) { return b_(Op::Xor, all, low); }, lanesBelow(end.value()), excluded);
  };
  const Size3& size = kernel_.entry.groupSize;
  if (which >= spv::BuiltInSubgroupEqMask && which <= spv::BuiltInSubgroupLtMask) {
    const ir::Expr lane = read(Op::WaveLane);
    const ir::Expr next = lane + 1;
    if (which == spv::BuiltInSubgroupEqMask) return lanes(lane.value(), next);
    if (which >= spv::BuiltInSubgroupLeMask)
      return lanesBelow((which == spv::BuiltInSubgroupLeMask ? next : lane).value());
    return lanes((which == spv::BuiltInSubgroupGeMask ? lane : next).value(), read(Op::WaveSize));
  }
  switch (which) {
    case spv::BuiltInLocalInvocationId: return ids(Op::LocalId);
    case spv::BuiltInWorkgroupId: return ids(Op::GroupId);
    case spv::BuiltInNumWorkgroups: return ids(Op::GroupCount);
    case spv::BuiltInGlobalInvocationId: return {b_.dispatchId(0), b_.dispatchId(1), b_.dispatchId(2)};
    case spv::BuiltInWorkgroupSize: return {b_.u32(size[0]), b_.u32(size[1]), b_.u32(size[2])};
    case spv::BuiltInLocalInvocationIndex: return {b_.op(Op::LocalIndex, {})};
    case spv::BuiltInSubgroupSize: return {b_.op(Op::WaveSize, {})};
    case spv::BuiltInSubgroupLocalInvocationId: return {b_.op(Op::WaveLane, {})};
    case spv::BuiltInSubgroupId: return {b_.op(Op::UDiv, {b_.op(Op::LocalIndex, {}), b_.op(Op::WaveSize, {})})};
    case spv::BuiltInNumSubgroups:
      return {b_(Op::IAdd, b_(Op::UDiv, b_.u32(kernel_.threadsPerGroup() - 1), b_.op(Op::WaveSize, {})), b_.u32(1))};
    default: unsupported(fmt::format("BuiltIn {}", which));
  }
}

}  // namespace wavelane::spirv_reader
