// Interval arithmetic: the bounds on one instruction's result, from those on its operands.
// `simplify` applies it as it rewrites, and Ranges adds what branches and loops tell.
#pragma once

#include <limits>
#include <span>

#include "ir/ir.h"

namespace wavelane::analysis {

/// Bounds on an integer as a signed number of its own width, or on an f32.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool mayBeNan = true;

  static Range between(double low, double high) { return {low, high, false}; }
  /// All that a value of the type may be.
  static Range any(ir::Type type);
  static Range ofConstant(const ir::Value& constant);

  bool within(double least, double most) const { return !mayBeNan && low >= least && high <= most; }
  bool isNatural() const { return low >= 0; }
  /// Of an integer: no less than its bits, as an unsigned number.
  uint64_t highestUnsigned(ir::Type type = ir::Type::I32) const {
    return isNatural() ? static_cast<uint64_t>(high) : allBits(type);
  }
};

/// What the device lets a dispatch be.
struct DispatchLimits {
  uint32_t mostLanes = 128;
  Size3 mostGroups = {65535, 65535, 65535};
};

/// Of each result of the same type as the first. `operands` has the ranges of the first three, or of as many as
/// there are.
Range rangeOfResult(const ir::Kernel& kernel, const ir::Inst& inst, std::span<const Range, 3> operands,
                    const DispatchLimits& limits);

}  // namespace wavelane::analysis
