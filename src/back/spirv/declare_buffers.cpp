#include <algorithm>

#include "back/spirv/declarations.h"
#include "front/layout.h"

namespace wavelane::spirv {
namespace {

using Kind = DataType::Kind;

ScalarType stored(ScalarType scalar) { return scalar == ScalarType::Bool ? ScalarType::UInt32 : scalar; }
uint32_t vectorCount(const DataType& matrix) { return matrix.rowMajor ? matrix.rows : matrix.columns; }
uint32_t vectorLength(const DataType& matrix) { return matrix.rowMajor ? matrix.columns : matrix.rows; }

/// Other matrices become arrays of their stored vectors. Vulkan counts the padding after a last row as part of a
/// matrix, where Direct3D may put another member.
bool isSpirvMatrix(const DataType& type) {
  return type.kind == Kind::Matrix && isFloat(ir::typeOf(type.scalar)) && type.rows > 1 && type.columns > 1 &&
         (!type.rowMajor || type.stride == type.columns * front::scalarSize(type.scalar));
}

Id declareArray(Assembler& out, Id element, uint32_t stride, uint32_t length) {
  const Id array = length == 0 ? out.distinctType(spv::OpTypeRuntimeArray, {element})
                               : out.distinctType(spv::OpTypeArray, {element, out.u32(length)});
  out.decorate(array, spv::DecorationArrayStride, {stride});
  return array;
}

/// As in DXC, an HLSL row is a SPIR-V column.
void decorateMatrix(Assembler& out, Id structure, uint32_t member, const DataType& type) {
  if (type.kind == Kind::Array) return decorateMatrix(out, structure, member, type.members[0].type);
  if (!isSpirvMatrix(type)) return;
  out.decorateMember(structure, member, spv::DecorationMatrixStride, {type.stride});
  out.decorateMember(structure, member, type.rowMajor ? spv::DecorationColMajor : spv::DecorationRowMajor);
}

Id declare(Assembler& out, const DataType& type);

Id declareStruct(Assembler& out, const std::vector<Member>& members, std::string_view name) {
  std::vector<const Member*> present;
  Words types;
  for (const Member& member : members) {
    if (member.type.size == 0) continue;
    present.push_back(&member);
    types.push_back(declare(out, member.type));
  }
  const Id structure = out.distinctType(spv::OpTypeStruct, types);
  out.name(structure, name);
  for (uint32_t i = 0; i < present.size(); ++i) {
    out.nameMember(structure, i, present[i]->name);
    out.decorateMember(structure, i, spv::DecorationOffset, {present[i]->offset});
    decorateMatrix(out, structure, i, present[i]->type);
  }
  return structure;
}

Id declare(Assembler& out, const DataType& type) {
  if (type.kind == Kind::Struct) return declareStruct(out, type.members, type.name);
  if (type.kind == Kind::Array) return declareArray(out, declare(out, type.members[0].type), type.stride, type.count);
  if (isSpirvMatrix(type)) return out.type(spv::OpTypeMatrix, {out.type(type.scalar, type.columns), type.rows});
  if (type.kind != Kind::Matrix) return out.type(stored(type.scalar), type.columns);
  const Id vector = out.type(stored(type.scalar), vectorLength(type));
  return vectorCount(type) == 1 ? vector : declareArray(out, vector, type.stride, vectorCount(type));
}

std::optional<Leaf> under(uint32_t index, std::optional<Leaf> leaf) {
  if (leaf) leaf->path.insert(leaf->path.begin(), index);
  return leaf;
}

std::optional<Leaf> inVector(ScalarType scalar, uint32_t length, uint32_t offset) {
  const uint32_t size = front::scalarSize(scalar);
  if (offset % size != 0 || offset / size >= length) return std::nullopt;
  return Leaf{{}, stored(scalar), length, offset / size};
}

std::optional<Leaf> inMatrix(const DataType& type, uint32_t offset) {
  if (vectorCount(type) == 1) return inVector(type.scalar, vectorLength(type), offset);
  const uint32_t vector = offset / type.stride;
  const std::optional<Leaf> leaf = inVector(type.scalar, vectorLength(type), offset % type.stride);
  if (leaf && isSpirvMatrix(type) && !type.rowMajor) return Leaf{{leaf->component, vector}, type.scalar};
  return under(vector, leaf);
}

}  // namespace

Id declareArrayBlock(Assembler& out, Id element, uint32_t stride, uint32_t length) {
  const Id block = out.distinctType(spv::OpTypeStruct, {declareArray(out, element, stride, length)});
  out.decorate(block, spv::DecorationBlock);
  out.decorateMember(block, 0, spv::DecorationOffset, {0});
  return block;
}

Id declareBlock(Assembler& out, const ResourceInfo& resource) {
  const DataType& element = resource.element;
  if (resource.kind == ResourceKind::ConstantBuffer) {
    const Id block = declareStruct(out, element.members, "type." + resource.name);
    out.decorate(block, spv::DecorationBlock);
    return block;
  }
  const Id block = declareArrayBlock(out, declare(out, element), element.size, 0);
  out.name(block, "type." + resource.name);
  decorateMatrix(out, block, 0, element);
  return block;
}

std::optional<Leaf> findLeaf(const DataType& type, uint32_t offset) {
  if (offset >= type.size) return std::nullopt;
  if (type.kind == Kind::Matrix) return inMatrix(type, offset);
  if (type.kind == Kind::Array)
    return under(offset / type.stride, findLeaf(type.members[0].type, offset % type.stride));
  if (type.kind != Kind::Struct) return inVector(type.scalar, type.columns, offset);
  uint32_t index = 0;
  for (const Member& member : type.members) {
    if (offset - member.offset < member.type.size) return under(index, findLeaf(member.type, offset - member.offset));
    if (member.type.size != 0) ++index;
  }
  return std::nullopt;
}

}  // namespace wavelane::spirv
