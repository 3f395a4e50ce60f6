// From the gradients of a sample to its level of detail, as section 7.18.11 of the Direct3D 11.3 Functional
// Specification lays out. The two gradients, in texels of the first mip, span an ellipse.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ir/expr.h"

namespace wavelane::texel {

/// One component for each axis of the texture.
using Gradient = std::vector<ir::Expr>;

/// The level at which the long axis is one texel long.
ir::Expr isotropicLevel(const Gradient& dx, const Gradient& dy);

/// An anisotropic filter reads the mip whose texels fit the short axis, at several places along the long one.
struct LineOfAnisotropy {
  ir::Expr level;
  ir::Expr ratio;                     ///< Of the long axis to the width that one probe covers. At least 1.
  std::array<ir::Expr, 2> direction;  ///< Of the long axis: a unit vector, or zero where there is none.
};

/// For two dimensions.
LineOfAnisotropy lineOfAnisotropy(const Gradient& dx, const Gradient& dy, uint32_t maxRatio);

}  // namespace wavelane::texel
