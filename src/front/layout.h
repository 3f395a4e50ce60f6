// Where data lies in memory: the one statement of the packing rules.
#pragma once

#include <cstdint>

#include "wavelane/reflection.h"

namespace wavelane::front {

enum class Packing : uint8_t {
  ConstantBuffer,  ///< Rows of 16 bytes, which no vector straddles and each struct and array element starts.
  Structured,      ///< Aligned to the scalars only. This is also C's rule, with a vector as an array.
  Std430,          ///< A vector is aligned to its size, with three components as four.
  Std140,          ///< The same, and arrays, matrices and structs fill whole rows.
  RelaxedStd430,   ///< As DXC relaxes those two: a vector may start at any scalar, unless it then straddles a row.
  RelaxedStd140,
};

inline constexpr uint32_t kRowBytes = 16;

/// Whether it is std140 or std430, relaxed or not.
bool isOpenGlStyle(Packing packing);

uint32_t scalarSize(ScalarType scalar);

/// Sets every offset, stride and size in a type, from its shape.
void layOut(DataType& type, Packing packing);
/// The same for a type whose members, or whose element, are already laid out.
void layOutOutermost(DataType& type, Packing packing);

/// The offset of a member, already laid out, that follows `end` bytes of other members.
uint32_t placeMember(uint32_t end, const DataType& member, Packing packing);
/// The size of a struct whose members end at `end`.
uint32_t paddedSize(uint32_t end, const DataType& record, Packing packing);

/// The offset of one scalar in a laid-out scalar, vector or matrix. A vector is one row.
uint32_t componentOffset(const DataType& type, uint32_t row, uint32_t column);

}  // namespace wavelane::front
