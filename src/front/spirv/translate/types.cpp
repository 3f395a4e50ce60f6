#include "front/spirv/translate/types.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "front/layout.h"
#include "front/spirv/binary/grammar.h"
#include "front/spirv/translate/memory/origins.h"

namespace wavelane::spirv_reader {
namespace {

constexpr uint64_t kMaxTypeBytes = uint64_t{1} << 31;
/// In one value, or in a variable that is not a buffer.
constexpr uint64_t kMaxScalars = 65536;

}  // namespace

ScalarType Types::scalarOf(const Instruction& inst) const {
  using enum ScalarType;
  if (inst.op == spv::OpTypeBool) return Bool;
  const uint32_t width = inst[0];
  if (inst.op == spv::OpTypeInt && width == 8) return inst[1] != 0 ? Int8 : UInt8;
  if (width != 16 && width != 32 && width != 64) c_.unsupported(fmt::format("{} of {} bits", inst.name(), width));
  if (inst.op == spv::OpTypeFloat) {
    if (inst.size() > 1) c_.unsupported("OpTypeFloat with an encoding, such as bfloat16,");
    return std::array{Float16, Float32, Float64}[width / 32];
  }
  const bool isSigned = inst[1] != 0;
  return (isSigned ? std::array{Int16, Int32, Int64} : std::array{UInt16, UInt32, UInt64})[width / 32];
}

/// What it points to may hold it in turn, so that is a part which nothing walks into.
void Types::declareAddress(const Instruction& inst) {
  const bool isForward = inst.op == spv::OpTypeForwardPointer;
  if (isForward && inst[1] != spv::StorageClassPhysicalStorageBuffer)
    c_.unsupported("OpTypeForwardPointer of the storage class " + storageClassName(inst[1]));
  const Id id = isForward ? inst[0] : inst.result;
  Type type{.id = id, .declaration = inst, .scalar = ScalarType::UInt64, .scalars = 1};
  if (!isForward) type.parts = {&(*this)[inst[1]]};
  types_[id] = std::move(type);
}

void Types::declare(const Instruction& inst, uint32_t arrayLength) {
  Type type{inst.result, inst};
  if (type.isAddress()) return declareAddress(inst);
  const auto consistOf = [&](Id element, uint32_t length) {
    type.parts = {&(*this)[element]};
    type.scalar = type.part().scalar;
    type.length = length;
    type.scalars = std::min(type.part().scalars * length, kMaxTypeBytes);
  };
  switch (inst.op) {
    case spv::OpTypeVoid:
    case spv::OpTypeFunction: break;
    case spv::OpTypeBool:
    case spv::OpTypeInt:
    case spv::OpTypeFloat:
      type.scalar = scalarOf(inst);
      type.scalars = 1;
      break;
    case spv::OpTypeVector:
      if (inst[1] > 4) c_.unsupported("OpTypeVector of more than four components");
      consistOf(inst[0], inst[1]);
      break;
    case spv::OpTypeMatrix: consistOf(inst[0], inst[1]); break;
    case spv::OpTypeArray:
      // Only specialisation can make it 0. Drivers allow that, and shaders then leave the array alone.
      consistOf(inst[0], std::max(arrayLength, 1U));
      break;
    case spv::OpTypeRuntimeArray: consistOf(inst[0], 0); break;
    case spv::OpTypeStruct:
      for (const Id member : inst.operands) {
        type.parts.push_back(&(*this)[member]);
        type.starts.push_back(type.scalars);
        type.scalars = std::min(type.scalars + type.parts.back()->scalars, kMaxTypeBytes);
      }
      break;
    case spv::OpTypePointer:
      consistOf(inst[1], 0);
      type.isData = false;
      break;
    case spv::OpTypeImage:
    case spv::OpTypeSampledImage:
      consistOf(inst[0], 0);
      type.isData = false;
      break;
    case spv::OpTypeSampler: type.isData = false; break;
    default:
      if (!type.isCooperative()) c_.unsupported(inst.name());
      consistOf(inst[0], arrayLength);
  }
  for (const Type* part : type.parts) {
    type.isData &= part->isData;
    type.nodes += part->nodes;
  }
  if (type.isHeld()) type.scalars = kHeldWords;
  types_[inst.result] = std::move(type);
}

const Type& Types::operator[](Id id) const {
  c_.throwIfPostponed(id);
  const auto found = types_.find(id);
  if (found == types_.end()) c_.invalid(fmt::format("%{} is not a type", id));
  return found->second;
}

const DataType& Types::layoutOf(const Type& type) {
  if (type.scalars > kMaxScalars) c_.fail(fmt::format("a variable or a value may hold {} scalars", kMaxScalars));
  c_.spend(type.nodes);
  const auto [entry, isNew] = layouts_.try_emplace(type.id);
  if (isNew) entry->second = describe(type, false, {});
  return entry->second;
}

const DataType& Types::layoutInDeviceMemory(const Type& type) {
  if (!type.isData) c_.invalid("a buffer holds a pointer that is not an address");
  const auto [entry, isNew] = explicitLayouts_.try_emplace(type.id);
  if (isNew) {
    c_.spend(4 * type.nodes);
    entry->second = explicitLayoutOf(type);
  }
  return entry->second;
}

Values Types::zeros(const Type& type) {
  Values values;
  if (type.scalars == 0) return values;
  for (const ir::Type scalar : front::flatten(layoutOf(type))) values.push_back(c_.b.constant(scalar, 0));
  c_.spend(values.size());
  return values;
}

DataType Types::describe(const Type& type, bool laidOut, Holder holder) const {
  c_.checkDecorations(type.id);
  if (type.is(spv::OpTypeMatrix)) return describeMatrix(type, holder);
  if (type.isArray() || type.isCooperative()) return describeArray(type, laidOut, holder);
  if (type.is(spv::OpTypeStruct)) return describeStruct(type, laidOut);
  DataType result{.scalar = type.scalar};
  if (type.is(spv::OpTypeVector)) result = {DataType::Kind::Vector, type.scalar, 1, type.length};
  if (type.isHeld()) result = {DataType::Kind::Vector, ScalarType::UInt32, 1, kHeldWords};
  result.size = result.columns * front::scalarSize(result.scalar);
  return result;
}

/// As in DXC, a column of SPIR-V's is a row of ours.
DataType Types::describeMatrix(const Type& type, Holder holder) const {
  DataType result{DataType::Kind::Matrix, type.scalar, type.length, type.part().length};
  result.rowMajor = !c_.annotations.has(holder.structure, spv::DecorationRowMajor, holder.member);
  const uint32_t vectors = result.rowMajor ? result.rows : result.columns;
  const uint32_t vectorBytes = (result.rowMajor ? result.columns : result.rows) * front::scalarSize(type.scalar);
  result.stride =
      c_.annotations.find(holder.structure, spv::DecorationMatrixStride, holder.member).value_or(vectorBytes);
  if (result.stride < vectorBytes || result.stride > kMaxScalars) c_.fail("a MatrixStride does not suit its matrix");
  result.size = (vectors - 1) * result.stride + vectorBytes;
  return result;
}

DataType Types::describeArray(const Type& type, bool laidOut, Holder holder) const {
  DataType result{.kind = DataType::Kind::Array,
                  .count = type.length,
                  .members = {{.type = describe(type.part(), laidOut, holder)}}};
  result.stride = c_.annotations.find(type.id, spv::DecorationArrayStride).value_or(0);
  const uint32_t elementSize = result.members[0].type.size;
  if (laidOut && result.stride < std::max(elementSize, 1U))
    c_.fail("an array in a buffer needs an ArrayStride that holds its element");
  if (type.part().scalars == 0) c_.fail("an array's element is empty");
  if (type.length != 0) result.size = checkedSize(uint64_t{type.length - 1} * result.stride + elementSize);
  return result;
}

DataType Types::describeStruct(const Type& type, bool laidOut) const {
  DataType result{.kind = DataType::Kind::Struct, .name = c_.annotations.name(type.id)};
  for (uint32_t i = 0; i < type.parts.size(); ++i) {
    const std::optional<uint32_t> offset = c_.annotations.find(type.id, spv::DecorationOffset, i);
    if (laidOut && !offset) c_.fail("a member of a buffer needs an Offset");
    const std::string name = c_.annotations.name(type.id, i);
    result.members.push_back({name.empty() ? fmt::format("_{}", i) : name, offset.value_or(0),
                              describe(type.part(i), laidOut, {type.id, i})});
    result.size = std::max(result.size, checkedSize(uint64_t{result.members[i].offset} + result.members[i].type.size));
  }
  return result;
}

uint32_t Types::checkedSize(uint64_t bytes) const {
  if (bytes >= kMaxTypeBytes) c_.fail("a type is 2 GiB or larger");
  return static_cast<uint32_t>(bytes);
}

}  // namespace wavelane::spirv_reader
