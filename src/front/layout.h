// Where data lies in memory: the one statement of the packing rules.
#pragma once

#include <cstdint>

#include "wavelane/reflection.h"

namespace wavelane::front {

enum class Packing : uint8_t {
  ConstantBuffer,  ///< Rows of 16 bytes, which no vector straddles and each struct and array element starts.
  Structured,      ///< Aligned to the scalars only. This is also C's rule, with a vector as an array.
  PushConstants,   ///< The same, as in DXC; but HLSL may give offsets of its own.
};

inline constexpr uint32_t kRowBytes = 16;

uint32_t scalarSize(ScalarType scalar);

/// Sets every offset, stride and size in a type, from its shape.
void layOut(DataType& type, Packing packing);

/// The offset of a member, already laid out, that follows `end` bytes of other members.
uint32_t placeMember(uint32_t end, const DataType& member, Packing packing);

/// The offset of one scalar in a laid-out scalar, vector or matrix. A vector is one row.
uint32_t componentOffset(const DataType& type, uint32_t row, uint32_t column);

}  // namespace wavelane::front
