// Direct3D packs more tightly than Vulkan's standard layouts allow for vectors, arrays and structs. No offset changes
// here: what breaks a rule is described in smaller parts instead, so that no device needs scalarBlockLayout.
#include <algorithm>

#include "back/spirv/emit/declarations.h"

namespace wavelane::spirv {
namespace {

using Kind = DataType::Kind;
constexpr size_t kMaxMembers = 16383;

DataType vectorOf(ScalarType scalar, uint32_t length) {
  return {.kind = length > 1 ? Kind::Vector : Kind::Scalar,
          .scalar = scalar == ScalarType::Bool ? ScalarType::UInt32 : scalar,
          .columns = length,
          .size = length * sizeOf(scalar)};
}

DataType arrayOf(DataType element, uint32_t count, uint32_t stride) {
  const uint32_t size = (count - 1) * stride + element.size;
  return {
      .kind = Kind::Array, .count = count, .stride = stride, .size = size, .members = {{.type = std::move(element)}}};
}

uint32_t vectorLength(const DataType& matrix) { return matrix.rowMajor ? matrix.columns : matrix.rows; }

DataType storedVectors(const DataType& matrix) {
  const DataType vector = vectorOf(matrix.scalar, vectorLength(matrix));
  const uint32_t count = matrix.rowMajor ? matrix.rows : matrix.columns;
  return count == 1 ? vector : arrayOf(vector, count, matrix.stride);
}

/// Leaves only what SPIR-V has: no bools, empty members, or matrices of integers or of one row or column.
DataType plain(DataType type, bool keepVectors) {
  if (type.kind == Kind::Matrix) {
    if (keepVectors && isFloat(ir::typeOf(type.scalar)) && type.rows > 1 && type.columns > 1) return type;
    type = storedVectors(type);
  }
  if (type.kind == Kind::Scalar || type.kind == Kind::Vector) {
    if (keepVectors || type.columns == 1) return vectorOf(type.scalar, type.columns);
    return arrayOf(vectorOf(type.scalar, 1), type.columns, sizeOf(type.scalar));
  }
  std::erase_if(type.members, [](const Member& member) { return member.type.size == 0; });
  std::ranges::sort(type.members, {}, &Member::offset);
  for (Member& member : type.members) member.type = plain(std::move(member.type), keepVectors);
  return type;
}

/// Vulkan's "Offset and Stride Assignment", with the extended alignment of a uniform buffer or without.
struct Rules {
  bool extended;

  uint32_t alignment(const DataType& type) const {
    if (type.kind == Kind::Scalar || type.kind == Kind::Vector) {
      return sizeOf(type.scalar) * (type.columns == 3 ? 4 : type.columns);
    }
    uint32_t most = extended ? kRowBytes : 1;
    if (type.kind == Kind::Matrix) return std::max(most, alignment(vectorOf(type.scalar, vectorLength(type))));
    for (const Member& member : type.members) most = std::max(most, alignment(member.type));
    return most;
  }

  uint32_t end(const Member& member) const {
    const uint32_t exact = member.offset + member.type.size;
    if (member.type.kind == Kind::Scalar || member.type.kind == Kind::Vector) return exact;
    return roundUp(exact, alignment(member.type));
  }

  bool isPlaced(const Member& member) const {
    if (member.type.kind != Kind::Vector) return member.offset % alignment(member.type) == 0;
    const uint32_t inRow = member.offset % kRowBytes;
    return member.offset % sizeOf(member.type.scalar) == 0 && (inRow == 0 || inRow + member.type.size <= kRowBytes);
  }

  bool allow(const DataType& type) const {
    if ((type.kind == Kind::Array || type.kind == Kind::Matrix) && type.stride % alignment(type) != 0) return false;
    if (type.members.size() > kMaxMembers) return false;
    uint32_t free = 0;
    for (const Member& member : type.members) {
      if (member.offset < free || !isPlaced(member) || !allow(member.type)) return false;
      free = end(member);
    }
    return true;
  }
};

/// A member in whose last row the next one starts gives up its last part, or for a struct all of them.
void addUnpadded(std::vector<Member>& members, Member member, uint32_t nextOffset) {
  if (member.type.kind == Kind::Matrix && Rules{true}.end(member) > nextOffset)
    member.type = storedVectors(member.type);
  const DataType& type = member.type;
  if (type.members.empty() || Rules{true}.end(member) <= nextOffset) return members.push_back(std::move(member));
  if (type.kind == Kind::Array) {
    const uint32_t last = type.count - 1;
    const DataType& element = type.members[0].type;
    if (last != 0) members.push_back({member.name, member.offset, arrayOf(element, last, type.stride)});
    return addUnpadded(members,
                       {member.name + "[" + std::to_string(last) + "]", member.offset + last * type.stride, element},
                       nextOffset);
  }
  for (const Member& part : type.members) {
    addUnpadded(members, {member.name + "." + part.name, member.offset + part.offset, part.type}, nextOffset);
  }
}

void unpad(DataType& type) {
  for (Member& member : type.members) unpad(member.type);
  if (type.kind != Kind::Struct) return;
  std::vector<Member> members;
  for (size_t i = 0; i < type.members.size(); ++i) {
    addUnpadded(members, type.members[i], i + 1 < type.members.size() ? type.members[i + 1].offset : UINT32_MAX);
  }
  type.members = std::move(members);
}

}  // namespace

std::optional<DataType> inStandardLayout(const ResourceInfo& resource, bool scalarLayout) {
  const bool constants = resource.kind == ResourceKind::ConstantBuffer;
  if ((!constants && resource.kind != ResourceKind::StructuredBuffer) || resource.element.size == 0)
    return std::nullopt;
  if (scalarLayout && resource.element.members.size() <= kMaxMembers) return plain(resource.element, true);
  const Rules rules{isUniformBuffer(resource)};
  for (const bool keepVectors : {true, false}) {
    DataType type = plain(resource.element, keepVectors);
    if (constants && !rules.allow(type)) unpad(type);
    if (constants ? type.kind == Kind::Struct && rules.allow(type) : rules.allow(arrayOf(type, 1, type.size)))
      return type;
  }
  return std::nullopt;
}

}  // namespace wavelane::spirv
