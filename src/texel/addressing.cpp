#include "texel/addressing.h"

#include <bit>

namespace wavelane::texel {
namespace {

using enum ir::Op;
using ir::Expr;
using ir::Type;

/// Further out than any size plus any offset. Bounds by constants let the back end convert without saturating.
constexpr float kFar = 1 << 20;

Expr toFloat(const Expr& integer) { return integer.to(SToF, Type::F32); }
Expr toInteger(const Expr& real) { return real.to(FToS, Type::I32); }
Expr boundedFloat(const Expr& size) { return toFloat(size).apply(FMin, kFar).apply(FMax, 0); }

/// What takes a coordinate to texels.
Expr scaleOf(const Coordinate& coordinate, const Expr& size) {
  return coordinate.inTexels ? coordinate.value.like(1) : boundedFloat(size);
}

Expr normalized(const Coordinate& coordinate, const Expr& size) {
  return coordinate.inTexels ? coordinate.value / boundedFloat(size) : coordinate.value;
}

/// In texels, such that its floor is the first tap.
Expr positionOf(Footprint footprint, const Coordinate& coordinate, const Expr& size) {
  if (footprint == Footprint::Point) return coordinate.value * scaleOf(coordinate, size);
  // All but the rounding is exact, so it makes no difference which steps a device fuses.
  const Expr steps = (coordinate.value * (scaleOf(coordinate, size) * kFixedPointSteps)).apply(Round);
  return steps * (1 / kFixedPointSteps) - 0.5;
}

Taps split(const Expr& position) {
  const Expr floor = position.apply(Floor);
  const Expr first = toInteger(floor);
  return {first, first + 1, position - floor};
}

template <class Map>
Taps mapped(const Taps& taps, Map map) {
  return {map(taps.first), map(taps.second), taps.weight};
}

/// Taps in a pattern that repeats every `period` texels and every unit of the coordinate.
Taps repeat(Footprint footprint, const Expr& coordinate, const Expr& period, const Expr& offset) {
  // Dropping whole periods first keeps precision far from the origin. Saturate turns NaN into 0.
  Taps taps = split(positionOf(footprint, {(coordinate - coordinate.apply(Floor)).apply(Saturate)}, period));
  const Expr last = period - 1;
  if (!offset.value()->is(0)) {
    const Expr moved = taps.first.apply(SMin, last) + offset;
    const Expr periods = ((toFloat(moved) + 0.5) / toFloat(period)).apply(Floor);
    taps.first = moved - toInteger(periods.apply(FMax, -kFar).apply(FMin, kFar)) * period;
    taps.second = taps.first + 1;
  }
  // As unsigned numbers, the minimum takes -1 to the last texel, and one past the last to 0.
  return {taps.first.apply(UMin, last), taps.second.apply(UMin, taps.second - period), taps.weight};
}

/// The commonest case, in the fewest steps. Clamping the position gives the same blend as clamping each tap.
///
/// Floats from 2^15 to 2^16 are 1/256 apart, and no texture is 2^15 wide. So adding 2^15 rounds the position, and
/// leaves it in the float's fraction field as a fixed-point number.
Taps clampedLinear(const Coordinate& coordinate, const Expr& size, const Expr& offset) {
  constexpr float kOrigin = 1 << 15;
  const Expr shift = toFloat(offset) + (kOrigin - 0.5);
  const Expr moved =
      ir::precisely(size.builder(), [&] { return coordinate.value * scaleOf(coordinate, size) + shift; });
  const Expr bits = moved.apply(FMax, kOrigin).apply(FMin, boundedFloat(size - 1) + kOrigin).to(Bitcast, Type::I32);
  const Expr first = bits >> 8 & 0x7FFF;
  const Expr weight = ((bits & 0xFF) | std::bit_cast<uint32_t>(kOrigin)).to(Bitcast, Type::F32) - kOrigin;
  return {first, first + 1, weight};
}

}  // namespace

Expr toFixedPoint(const Expr& number) { return (number * kFixedPointSteps).apply(Round) * (1 / kFixedPointSteps); }

Taps address(AddressMode mode, Footprint footprint, const Coordinate& coordinate, const Expr& size,
             const Expr& offset) {
  if (mode == AddressMode::Wrap) return repeat(footprint, normalized(coordinate, size), size, offset);
  if (mode == AddressMode::Mirror) {
    const Expr period = size + size;
    return mapped(repeat(footprint, normalized(coordinate, size) * 0.5, period, offset),
                  [&](const Expr& tap) { return tap.apply(UMin, period - 1 - tap); });
  }
  // Direct3D takes NaN as 0. Under Clamp that is where FMax puts it anyway, unless an offset follows.
  const bool clamps = mode == AddressMode::Clamp;
  Coordinate number = coordinate;
  if (!clamps || !offset.value()->is(0)) number.value = number.value.unless(number.value.differs(number.value), 0);
  if (clamps && footprint == Footprint::Linear) return clampedLinear(number, size, offset);

  Expr position = positionOf(footprint, number, size);
  if (!offset.value()->is(0)) {
    // Adding the offset to a point's fraction could round it up to the next texel.
    if (footprint == Footprint::Point) position = position.apply(Floor);
    position = position + toFloat(offset);
  }
  if (clamps && footprint == Footprint::Point) {
    const Expr texel = toInteger(position.apply(FMax, 0).apply(FMin, boundedFloat(size - 1)));
    return {texel, texel, position.like(0)};
  }

  const Taps taps = split(position.apply(FMax, -kFar).apply(FMin, kFar));
  if (mode == AddressMode::Border) return taps;
  return mapped(taps, [&](const Expr& tap) {
    return (clamps ? tap.apply(SMax, 0) : tap ^ tap.apply(AShr, 31)).apply(SMin, size - 1);
  });
}

}  // namespace wavelane::texel
