#include <algorithm>

#include "back/spirv/emit/declarations.h"

namespace wavelane::spirv {
namespace {

using Kind = DataType::Kind;

Id declareArray(Assembler& out, Id element, uint32_t stride, uint32_t length) {
  const Id array = length == 0 ? out.distinctType(spv::OpTypeRuntimeArray, {element})
                               : out.distinctType(spv::OpTypeArray, {element, out.u32(length)});
  out.decorate(array, spv::DecorationArrayStride, {stride});
  return array;
}

/// As in DXC, an HLSL row is a SPIR-V column.
void decorateMatrix(Assembler& out, Id structure, uint32_t member, const DataType& type) {
  if (type.kind == Kind::Array) return decorateMatrix(out, structure, member, type.members[0].type);
  if (type.kind != Kind::Matrix) return;
  out.decorateMember(structure, member, spv::DecorationMatrixStride, {type.stride});
  out.decorateMember(structure, member, type.rowMajor ? spv::DecorationColMajor : spv::DecorationRowMajor);
}

Id declare(Assembler& out, const DataType& type);

Id declareStruct(Assembler& out, const std::vector<Member>& members, std::string_view name) {
  Words types;
  for (const Member& member : members) types.push_back(declare(out, member.type));
  const Id structure = out.distinctType(spv::OpTypeStruct, types);
  out.name(structure, name);
  for (uint32_t i = 0; i < members.size(); ++i) {
    out.nameMember(structure, i, members[i].name);
    out.decorateMember(structure, i, spv::DecorationOffset, {members[i].offset});
    decorateMatrix(out, structure, i, members[i].type);
  }
  return structure;
}

Id declare(Assembler& out, const DataType& type) {
  if (type.kind == Kind::Struct) return declareStruct(out, type.members, type.name);
  if (type.kind == Kind::Array) return declareArray(out, declare(out, type.members[0].type), type.stride, type.count);
  const Id vector = out.type(type.scalar, type.columns);
  return type.kind == Kind::Matrix ? out.type(spv::OpTypeMatrix, {vector, type.rows}) : vector;
}

std::optional<Leaf> under(uint32_t index, std::optional<Leaf> leaf) {
  if (leaf) leaf->path.insert(leaf->path.begin(), index);
  return leaf;
}

std::optional<Leaf> inVector(ScalarType scalar, uint32_t length, uint32_t offset) {
  const uint32_t size = sizeOf(scalar);
  if (offset % size != 0 || offset / size >= length) return std::nullopt;
  return Leaf{{}, scalar, length, offset / size};
}

std::optional<Leaf> inMatrix(const DataType& type, uint32_t offset) {
  const uint32_t vector = offset / type.stride;
  const std::optional<Leaf> leaf =
      inVector(type.scalar, type.rowMajor ? type.columns : type.rows, offset % type.stride);
  return leaf && !type.rowMajor ? Leaf{{leaf->component, vector}, type.scalar} : under(vector, leaf);
}

}  // namespace

Id declareArrayBlock(Assembler& out, Id element, uint32_t stride, uint32_t length) {
  const Id block = out.distinctType(spv::OpTypeStruct, {declareArray(out, element, stride, length)});
  out.decorateMember(block, 0, spv::DecorationOffset, {0});
  return block;
}

Id declareBlock(Assembler& out, const ResourceInfo& resource, const DataType& element) {
  if (resource.kind == ResourceKind::ConstantBuffer)
    return declareStruct(out, element.members, "type." + resource.name);
  const Id block = declareArrayBlock(out, declare(out, element), resource.element.size, 0);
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
  const auto after = std::ranges::upper_bound(type.members, offset, {}, &Member::offset);
  if (after == type.members.begin()) return std::nullopt;
  return under(after - type.members.begin() - 1, findLeaf(after[-1].type, offset - after[-1].offset));
}

}  // namespace wavelane::spirv
