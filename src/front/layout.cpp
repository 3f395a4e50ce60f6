#include "front/layout.h"

#include <algorithm>

#include "ir/ir.h"
#include "support/rounding.h"

namespace wavelane::front {
namespace {

using Kind = DataType::Kind;

bool isAggregate(const DataType& type) { return type.kind == Kind::Array || type.kind == Kind::Struct; }
uint32_t storedVectors(const DataType& matrix) { return matrix.rowMajor ? matrix.rows : matrix.columns; }
uint32_t storedLength(const DataType& matrix) { return matrix.rowMajor ? matrix.columns : matrix.rows; }

/// In SPIR-V, a matrix of one row or one column is a vector.
bool isVectorInSpirv(const DataType& type) { return !isAggregate(type) && (type.rows == 1 || type.columns == 1); }

uint32_t vectorAlignment(ScalarType scalar, uint32_t length) { return scalarSize(scalar) * (length == 3 ? 4 : length); }

/// For Direct3D's packings, that of the widest scalar.
uint32_t alignmentOf(const DataType& type, Packing packing) {
  if (!isOpenGlStyle(packing) && !isAggregate(type)) return scalarSize(type.scalar);
  if (isVectorInSpirv(type)) return vectorAlignment(type.scalar, type.rows * type.columns);
  uint32_t alignment = packing == Packing::Std140 || packing == Packing::RelaxedStd140 ? kRowBytes : 1;
  if (type.kind == Kind::Matrix) return std::max(alignment, vectorAlignment(type.scalar, storedLength(type)));
  for (const Member& member : type.members) alignment = std::max(alignment, alignmentOf(member.type, packing));
  return alignment;
}

void layOutRepeated(DataType& type, uint32_t count, uint32_t itemSize, Packing packing) {
  if (packing == Packing::ConstantBuffer) {
    // The last item keeps only its own size, so that the next member can use the row's tail.
    type.stride = roundUp(itemSize, kRowBytes);
    type.size = count == 0 ? 0 : (count - 1) * type.stride + itemSize;
    return;
  }
  const bool padded = isOpenGlStyle(packing) && !isVectorInSpirv(type);
  type.stride = padded ? roundUp(itemSize, alignmentOf(type, packing)) : itemSize;
  type.size = count * type.stride;
}

/// Moves on to the next row what would otherwise straddle two.
uint32_t keepInRow(uint32_t offset, uint32_t size) {
  return offset % kRowBytes + size > kRowBytes ? roundUp(offset, kRowBytes) : offset;
}

}  // namespace

bool isOpenGlStyle(Packing packing) { return packing != Packing::ConstantBuffer && packing != Packing::Structured; }

uint32_t scalarSize(ScalarType scalar) { return ir::byteSize(ir::typeOf(scalar)); }

void layOut(DataType& type, Packing packing) {
  for (Member& member : type.members) layOut(member.type, packing);
  layOutOutermost(type, packing);
}

void layOutOutermost(DataType& type, Packing packing) {
  switch (type.kind) {
    case Kind::Scalar:
    case Kind::Vector: type.size = type.columns * scalarSize(type.scalar); break;
    case Kind::Matrix:
      layOutRepeated(type, storedVectors(type), storedLength(type) * scalarSize(type.scalar), packing);
      break;
    case Kind::Array: layOutRepeated(type, type.count, type.members.front().type.size, packing); break;
    case Kind::Struct:
      uint32_t end = 0;
      for (Member& member : type.members) {
        member.offset = placeMember(end, member.type, packing);
        end = member.offset + member.type.size;
      }
      type.size = paddedSize(end, type, packing);
  }
}

uint32_t placeMember(uint32_t end, const DataType& member, Packing packing) {
  const bool relaxed = packing == Packing::RelaxedStd140 || packing == Packing::RelaxedStd430;
  if (relaxed && isVectorInSpirv(member) && scalarSize(member.scalar) <= 4) {
    return keepInRow(roundUp(end, scalarSize(member.scalar)), member.size);
  }
  const uint32_t aligned = roundUp(end, alignmentOf(member, packing));
  if (packing != Packing::ConstantBuffer || member.size == 0) return aligned;
  const bool startsRow = isAggregate(member) || (member.kind == Kind::Matrix && storedVectors(member) > 1);
  return startsRow ? roundUp(aligned, kRowBytes) : keepInRow(aligned, member.size);
}

uint32_t paddedSize(uint32_t end, const DataType& record, Packing packing) {
  return packing == Packing::ConstantBuffer ? end : roundUp(end, alignmentOf(record, packing));
}

uint32_t componentOffset(const DataType& type, uint32_t row, uint32_t column) {
  const uint32_t size = scalarSize(type.scalar);
  if (type.kind != Kind::Matrix) return column * size;
  return type.rowMajor ? row * type.stride + column * size : column * type.stride + row * size;
}

}  // namespace wavelane::front
