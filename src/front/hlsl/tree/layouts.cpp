// Types: where the parts of a type lie in each kind of buffer.
#include <algorithm>

#include "front/hlsl/failure.h"
#include "front/hlsl/tree/types.h"
#include "support/rounding.h"

namespace wavelane::hlsl {
namespace {

using front::Packing;

DataType laidOut(const Type* type, Packing packing);

/// Whether the first so many fields are all those of one of the struct's bases.
bool endsBase(const Type* record, size_t fields) {
  for (const Type* base = record->base; base != nullptr; base = base->base) {
    if (base->fields.size() == fields) return true;
  }
  return false;
}

/// Checks a `[[vk::offset]]` against the members before it. What follows one is checked too, as it may be put anywhere.
void checkPlace(const DataType& record, const Member& member, const Field& field) {
  if (front::placeMember(member.offset, member.type, Packing::Structured) != member.offset) {
    fail(diag::InvalidLayout, field.location,
         "'{}' cannot be at offset {}, which is not a multiple of the size of its scalars", member.name, member.offset);
  }
  for (const Member& other : record.members) {
    if (member.offset < other.offset + other.type.size && other.offset < member.offset + member.type.size) {
      fail(diag::InvalidLayout, field.location, "at offset {}, '{}' overlaps '{}'", member.offset, member.name,
           other.name);
    }
  }
}

DataType laidOutStruct(const Type* type, Packing packing) {
  DataType record{.kind = DataType::Kind::Struct, .name = type->name};
  uint32_t next = 0;
  uint32_t end = 0;
  for (size_t index = 0; index < type->fields.size(); ++index) {
    const Field& field = type->fields[index];
    // For Vulkan, DXC makes a base a struct within the struct.
    if (front::isOpenGlStyle(packing) && endsBase(type, index)) next = front::paddedSize(next, record, packing);
    // A struct or an array of resources alone takes no bytes, but starts a row like any other.
    if (!field.type->hasData() && field.type->isAggregate() && packing == Packing::ConstantBuffer)
      next = roundUp(next, front::kRowBytes);
    if (!field.type->hasData()) continue;
    Member member{.name = std::string(field.name->text), .type = laidOut(field.type, packing)};
    member.offset = field.vulkanOffset.value_or(front::placeMember(next, member.type, packing));
    if (field.vulkanOffset || member.offset < end) checkPlace(record, member, field);
    next = member.offset + member.type.size;
    end = std::max(end, next);
    record.members.push_back(std::move(member));
  }
  record.size = front::paddedSize(end, record, packing);
  return record;
}

DataType laidOut(const Type* type, Packing packing) {
  if (type->pointee != nullptr) return laidOut(type->fields[0].type, packing);
  if (type->isStruct()) return laidOutStruct(type, packing);
  DataType data{.scalar = storageOf(type->scalar), .rows = type->rows, .columns = type->columns};
  if (type->isArray()) {
    data.kind = DataType::Kind::Array;
    data.count = type->count;
    data.members.push_back({.type = laidOut(type->element, packing)});
    if (uint64_t{data.count} * data.members[0].type.size > kMaxLaidOutBytes)
      fail(diag::Limit, {}, "'{}' takes more than {} bytes", nameOf(type), kMaxLaidOutBytes);
  } else if (!type->isScalar()) {
    data.kind = type->isMatrix() ? DataType::Kind::Matrix : DataType::Kind::Vector;
    data.rowMajor = type->order == MatrixOrder::RowMajor;
  }
  front::layOutOutermost(data, packing);
  return data;
}

DataType shapeOf(const Type* type) {
  if (type->extent.variables == 0) return {.kind = DataType::Kind::Struct};
  if (type->isObject()) return {.kind = DataType::Kind::Vector, .scalar = ScalarType::UInt32, .columns = type->size()};
  if (type->isNumeric() || type->pointee != nullptr) return laidOut(type, Packing::Structured);
  DataType shape{.kind = type->isArray() ? DataType::Kind::Array : DataType::Kind::Struct, .count = type->count};
  if (type->isArray()) shape.members.push_back({.type = shapeOf(type->element)});
  for (const Field& field : type->fields)
    shape.members.push_back({.name = std::string(field.name->text), .type = shapeOf(field.type)});
  return shape;
}

/// In a raw buffer DXC places a struct's members by the layout in force, but never pads inside a matrix or an array.
void closeGaps(DataType& type) {
  for (Member& member : type.members) closeGaps(member.type);
  if (type.kind != DataType::Kind::Struct) front::layOutOutermost(type, Packing::Structured);
}

}  // namespace

Packing Types::packingOf(BufferUse use) const {
  if (use == BufferUse::SizeOf) return Packing::Structured;
  const bool uniform = use == BufferUse::Constants;
  switch (bufferLayout) {
    case BufferLayout::Relaxed: return uniform ? Packing::RelaxedStd140 : Packing::RelaxedStd430;
    case BufferLayout::OpenGl: return uniform ? Packing::Std140 : Packing::Std430;
    case BufferLayout::Scalar: return Packing::Structured;
    case BufferLayout::Direct3D: break;
  }
  return uniform || use == BufferUse::TextureBuffer ? Packing::ConstantBuffer : Packing::Structured;
}

const DataType& Types::shapeInVariables(const Type* type) {
  const auto [known, added] = shapes_.try_emplace(type->canonical);
  if (added) known->second = shapeOf(type->canonical);
  return known->second;
}

const DataType& Types::layoutOf(const Type* type, BufferUse use) {
  if (const auto known = layouts_.find({type, use}); known != layouts_.end()) return known->second;
  DataType data = laidOut(type, packingOf(use));
  if (use == BufferUse::Raw) closeGaps(data);
  // A buffer is an array, so std430 pads an element that is a vector of three as it does a struct.
  if (use == BufferUse::Storage) data.size = front::paddedSize(data.size, data, packingOf(use));
  return layouts_.emplace(std::pair(type, use), std::move(data)).first->second;
}

}  // namespace wavelane::hlsl
