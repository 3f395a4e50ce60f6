// Matrices whose elements are spread over the lanes of a wave, and the shape of WaveMultiply, which multiplies them.
//
// Number a matrix's elements row by row, or column by column. With waves of W lanes, element e is value e / W of lane
// e % W. So a register of the CPU holds neighbours in a row. A matrix of fewer than W elements repeats across the wave.
// All sizes are powers of two, and W is the entry point's own wave size.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <span>

#include "ir/builder.h"

namespace wavelane::ir {

/// How many values of each lane hold a matrix.
constexpr uint32_t valuesPerLane(uint32_t elements, uint32_t waveSize) { return std::max(elements / waveSize, 1U); }

/// The immediate of a WaveMultiply, whose data is the values of `left`, of `right` and of the addend. Each result is
/// the addend's element plus `depth` products, which are added in order and may be fused. The type is f32, f64, i32 or
/// i64. Only `left` may go column by column.
struct MatrixProduct {
  uint32_t rows = 1;
  uint32_t columns = 1;
  uint32_t depth = 1;  ///< The columns of `left`, and the rows of `right`.
  bool leftByColumns = false;

  static MatrixProduct of(const Inst& inst);
  uint32_t encoded() const;

  uint32_t leftElement(uint32_t row, uint32_t k) const { return leftByColumns ? k * rows + row : row * depth + k; }
  uint32_t leftValues(uint32_t waveSize) const { return valuesPerLane(rows * depth, waveSize); }
  uint32_t rightValues(uint32_t waveSize) const { return valuesPerLane(depth * columns, waveSize); }
  uint32_t resultValues(uint32_t waveSize) const { return valuesPerLane(rows * columns, waveSize); }
};

/// Moves the elements of one matrix between lanes, by WaveReads. Every lane must be active.
class SpreadMatrix {
 public:
  /// From a lane to the number of an element. It must only move or drop the lane's bits, and add bits of its own.
  using Choice = std::function<uint32_t(uint32_t lane)>;

  SpreadMatrix(Builder& builder, std::span<Value* const> values);

  /// In each lane, the element that is chosen for it.
  Value* read(const Choice& choice);
  /// The same elements in the other order. They are now in so many lines: rows, or columns.
  Values transposed(uint32_t lines, uint32_t elements) const;

 private:
  Value* bitsFromLane(const Choice& choice) const;

  Builder& b_;
  const uint32_t waveSize_;
  Values values_;
  std::map<std::vector<uint32_t>, Value*> known_;  ///< By the element of each lane.
};

}  // namespace wavelane::ir
