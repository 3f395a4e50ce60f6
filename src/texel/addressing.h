// From a coordinate to texel indices, along one axis.
#pragma once

#include "ir/expr.h"
#include "wavelane/sampler.h"

namespace wavelane::texel {

/// A texture unit keeps eight bits of the fraction of a position between texels, and of a level between mips.
constexpr float kFixedPointSteps = 256;

/// The nearest number that has such a fraction.
ir::Expr toFixedPoint(const ir::Expr& number);

enum class Footprint : uint8_t {
  Point,   ///< One tap.
  Linear,  ///< Two; one whose weight is zero may lie out of range.
  Gather,  ///< Two, both of which count.
};

/// Under AddressMode::Border a tap that is out of range stays so.
struct Taps {
  ir::Expr first;
  ir::Expr second;
  ir::Expr weight;  ///< Of the second.
};

struct Coordinate {
  ir::Expr value;
  bool inTexels = false;  ///< Otherwise the texture runs from 0 to 1.
};

/// `size` and `offset` are integers, in texels.
Taps address(AddressMode mode, Footprint footprint, const Coordinate& coordinate, const ir::Expr& size,
             const ir::Expr& offset);

}  // namespace wavelane::texel
