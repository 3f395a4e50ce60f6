#include "texel/cube.h"

namespace wavelane::texel {

using enum ir::Op;

CubeFace CubeFace::hitBy(const Direction& direction) {
  const auto& [x, y, z] = direction;
  const Expr isY = y.apply(FAbs) >= x.apply(FAbs);
  const Expr isZ = z.apply(FAbs) >= x.apply(FAbs).apply(FMax, y.apply(FAbs));
  return {isY, isZ, x.unless(isY, y).unless(isZ, z) < 0};
}

Expr CubeFace::pick(const Expr& forX, const Expr& forY, const Expr& forZ) const {
  return forX.unless(isY_, forY).unless(isZ_, forZ);
}

Expr CubeFace::index() const {
  const Expr zero = isY_.like(isY_.builder().u32(0));
  const Expr positive = pick(zero, zero.like(2), zero.like(4));
  return positive.unless(isNegative_, positive + 1);
}

FaceVector CubeFace::toFace(const Direction& vector) const {
  const auto& [x, y, z] = vector;
  const Expr outwardZ = outward(z);
  return {pick(-outwardZ, x, outward(x)), pick(-y, outwardZ, -y), outward(pick(x, y, z))};
}

Direction CubeFace::fromFace(const FaceVector& vector) const {
  const auto& [s, t, out] = vector;
  const Expr major = outward(out);
  return {pick(major, s, outward(s)), pick(-t, major, -t), pick(-outward(s), outward(t), major)};
}

Position CubeFace::acrossEdge(const Expr& x, const Expr& y, const Expr& size) const {
  // In half texels from the cube's centre all is exact: faces lie at `side`, and their outermost texels at `side` - 1.
  // A texel off the face is folded around the edge, and then lies on the face next door.
  const Expr side = size.to(SToF, ir::Type::F32);
  const Expr outermost = side - 1;
  const auto centred = [&](const Expr& texel, const Expr& bound) {
    return ((texel + texel).to(SToF, ir::Type::F32) - outermost).apply(FMax, -bound).apply(FMin, bound);
  };
  const Expr offX = x >= size;
  const Expr offY = y >= size;
  const Direction folded =
      fromFace({centred(x, side), centred(y, side.unless(offX, outermost)), side.unless(offX | offY, outermost)});

  const CubeFace face = hitBy(folded);
  const FaceVector onFace = face.toFace(folded);
  const auto texelAt = [&](const Expr& halves) { return (halves + outermost).to(FToS, ir::Type::I32) >> 1; };
  return {texelAt(onFace.s), texelAt(onFace.t), face.index()};
}

}  // namespace wavelane::texel
