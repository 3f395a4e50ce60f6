#include "texel/level_of_detail.h"

#include <cfloat>

#include "texel/texture_view.h"

namespace wavelane::texel {
namespace {

using enum ir::Op;
using ir::Expr;

Expr dot(const Gradient& a, const Gradient& b) {
  Expr sum = a[0] * b[0];
  for (size_t axis = 1; axis < a.size(); ++axis) sum = a[axis] * b[axis] + sum;
  return sum;
}

Expr lengthOf(const Gradient& vector) { return dot(vector, vector).apply(Sqrt); }

/// The greater eigenvalue of the matrix [a c; c b].
Expr greaterEigenvalue(const Expr& a, const Expr& b, const Expr& c) { return (a + b + lengthOf({a - b, c + c})) * 0.5; }

/// Direct3D takes the longer gradient where the two are perpendicular, parallel, or not finite.
Expr squaredLongAxis(const Gradient& dx, const Gradient& dy) {
  const Expr xx = dot(dx, dx);
  const Expr yy = dot(dy, dy);
  const Expr longer = xx.apply(FMax, yy);
  if (dx.size() == 1) return longer;
  const Expr xy = dot(dx, dy);
  const auto skewed = [&] {
    const auto spansArea = [&](size_t a, size_t b) { return (dx[a] * dy[b]).differs(dx[b] * dy[a]); };
    Expr isEllipse = spansArea(0, 1);
    if (dx.size() == 3) isEllipse = isEllipse | spansArea(0, 2) | spansArea(1, 2);
    return std::vector{longer.unless(isEllipse, greaterEigenvalue(xx, yy, xy).apply(FMax, longer))};
  };
  return choose(xy.differs(0), skewed, [&] { return std::vector{longer}; }, ir::Hint::Branch)[0];
}

/// The eigenvector of the ellipse's matrix, in the one of its two forms that vanishes only for a circle.
std::array<Expr, 2> longDirection(const Gradient& dx, const Gradient& dy) {
  const Gradient du = {dx[0], dy[0]};
  const Gradient dv = {dx[1], dy[1]};
  const Expr uu = dot(du, du);
  const Expr vv = dot(dv, dv);
  const Expr uv = dot(du, dv);
  const Expr eigenvalue = greaterEigenvalue(uu, vv, uv);
  const Expr isWide = uu >= vv;
  const Gradient vector = {uv.unless(isWide, eigenvalue - vv), (eigenvalue - uu).unless(isWide, uv)};
  const Expr length = lengthOf(vector);
  const Expr exists = (length > 0) & (length <= FLT_MAX);
  const auto unit = [&](size_t axis) { return length.like(0).unless(exists, vector[axis] / length); };
  return {unit(0), unit(1)};
}

}  // namespace

Expr isotropicLevel(const Gradient& dx, const Gradient& dy) { return squaredLongAxis(dx, dy).apply(Log2) * 0.5; }

LineOfAnisotropy lineOfAnisotropy(const Gradient& dx, const Gradient& dy, uint32_t maxRatio) {
  const Expr major = squaredLongAxis(dx, dy).apply(Sqrt);
  const Expr area = dot(dx, {dy[1], -dy[0]}).apply(FAbs);
  const Expr minor = (area / major).apply(FMax, major * (1.0 / maxRatio));
  // No probe is narrower than a texel of the first mip. FMax turns NaN into 1.
  const Expr ratio = (major / minor.apply(FMax, 1)).apply(FMax, 1).apply(FMin, maxRatio);
  return {minor.apply(Log2), ratio, longDirection(dx, dy)};
}

}  // namespace wavelane::texel
