#include "front/layout.h"

#include <algorithm>

#include "ir/ir.h"
#include "support/rounding.h"

namespace wavelane::front {
namespace {

using Kind = DataType::Kind;

uint32_t scalarAlignment(const DataType& type) {
  if (type.kind != Kind::Array && type.kind != Kind::Struct) return scalarSize(type.scalar);
  uint32_t alignment = 1;
  for (const Member& member : type.members) alignment = std::max(alignment, scalarAlignment(member.type));
  return alignment;
}

uint32_t storedVectors(const DataType& matrix) { return matrix.rowMajor ? matrix.rows : matrix.columns; }

/// In a constant buffer the last item keeps only its own size, so that the next member can use the row's tail.
void layOutRepeated(DataType& type, uint32_t count, uint32_t itemSize, Packing packing) {
  type.stride = packing == Packing::ConstantBuffer ? roundUp(itemSize, kRowBytes) : itemSize;
  type.size = count == 0 ? 0 : (count - 1) * type.stride + itemSize;
}

}  // namespace

uint32_t scalarSize(ScalarType scalar) { return ir::byteSize(ir::typeOf(scalar)); }

void layOut(DataType& type, Packing packing) {
  for (Member& member : type.members) layOut(member.type, packing);
  switch (type.kind) {
    case Kind::Scalar:
    case Kind::Vector: type.size = type.columns * scalarSize(type.scalar); break;
    case Kind::Matrix: {
      const uint32_t length = type.rowMajor ? type.columns : type.rows;
      layOutRepeated(type, storedVectors(type), length * scalarSize(type.scalar), packing);
      break;
    }
    case Kind::Array: layOutRepeated(type, type.count, type.members.front().type.size, packing); break;
    case Kind::Struct:
      type.size = 0;
      for (Member& member : type.members) {
        member.offset = placeMember(type.size, member.type, packing);
        type.size = member.offset + member.type.size;
      }
      if (packing != Packing::ConstantBuffer) type.size = roundUp(type.size, scalarAlignment(type));
  }
}

uint32_t placeMember(uint32_t end, const DataType& member, Packing packing) {
  const uint32_t aligned = roundUp(end, scalarAlignment(member));
  if (packing != Packing::ConstantBuffer || member.size == 0) return aligned;
  const bool startsRow = member.kind == Kind::Array || member.kind == Kind::Struct ||
                         (member.kind == Kind::Matrix && storedVectors(member) > 1);
  return startsRow || aligned % kRowBytes + member.size > kRowBytes ? roundUp(aligned, kRowBytes) : aligned;
}

uint32_t componentOffset(const DataType& type, uint32_t row, uint32_t column) {
  const uint32_t size = scalarSize(type.scalar);
  if (type.kind != Kind::Matrix) return column * size;
  return type.rowMajor ? row * type.stride + column * size : column * type.stride + row * size;
}

}  // namespace wavelane::front
