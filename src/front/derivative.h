#pragma once

#include <cstdint>

#include "ir/expr.h"

namespace wavelane::front {

/// The difference along x (axis 0) or y within a quad, whose four lanes are a square of 2 x 2. A fine derivative is
/// that of the lane's own row or column, and a coarse one that of the first.
inline ir::Value* derivative(ir::Builder& b, ir::Value* value, unsigned axis, bool fine) {
  const uint32_t step = 1U << axis;
  const ir::Expr first = ir::Expr(b, b.op(ir::Op::WaveLane, {})) & (fine ? ~step : ~3U);
  ir::Value* origin = b(ir::Op::WaveRead, value, first.value());
  return b(ir::Op::FSub, b(ir::Op::WaveRead, value, (first | step).value()), origin);
}

}  // namespace wavelane::front
