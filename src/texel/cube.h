// The geometry of cube maps.
#pragma once

#include <array>

#include "texel/texture_view.h"

namespace wavelane::texel {

using Direction = std::array<Expr, 3>;

/// A vector in the frame of a face: across it, down it, and out of it.
struct FaceVector {
  Expr s;
  Expr t;
  Expr out;
};

/// One of the six faces, in the order +X, -X, +Y, -Y, +Z, -Z.
class CubeFace {
 public:
  /// The face that a direction points at. Ties go to Z, then Y.
  static CubeFace hitBy(const Direction& direction);

  Expr index() const;
  FaceVector toFace(const Direction& vector) const;

  /// The texel that stands for (x, y) of this face, where each may be one step off it: a texel of the face next
  /// door, whose index is the position's z. Off a corner it is one of the three texels that meet there.
  Position acrossEdge(const Expr& x, const Expr& y, const Expr& size) const;

 private:
  CubeFace(Expr isY, Expr isZ, Expr isNegative) : isY_(isY), isZ_(isZ), isNegative_(isNegative) {}

  Expr pick(const Expr& forX, const Expr& forY, const Expr& forZ) const;
  Expr outward(const Expr& value) const { return value.unless(isNegative_, -value); }
  Direction fromFace(const FaceVector& vector) const;

  Expr isY_;  ///< Counts only where `isZ_` is false.
  Expr isZ_;
  Expr isNegative_;
};

}  // namespace wavelane::texel
