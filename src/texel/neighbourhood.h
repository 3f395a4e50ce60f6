// Reads the texels around a point of one mip: address modes, borders, the edges of cubes, and comparisons.
#pragma once

#include <optional>
#include <vector>

#include "texel/addressing.h"
#include "texel/cube.h"
#include "texel/texture_view.h"

namespace wavelane::texel {

/// The number of coordinates that a filter blends along. A cube's face has two.
size_t filteredAxes(ResourceKind kind);

/// The texels around a point, x changing fastest, and for each axis the weight of its second tap.
struct Neighbourhood {
  std::vector<Texel> texels;
  std::vector<Expr> weights;
};

/// Serves one Sample, SampleGrad or Gather. Its texels are codes, or the 0 or 1 of a comparison. For a Gather or a
/// comparison they hold only the one channel that counts.
class NeighbourhoodReader {
 public:
  NeighbourhoodReader(const TextureView& view, const Sampler& sampler, const ir::Inst& inst);

  bool compares() const { return reference_.has_value(); }
  /// What a Gather or a comparison reads, after the view's swizzle. For any other sample, red.
  Component source() const { return source_; }
  /// The same as a number, unless it is a constant.
  size_t channel() const { return static_cast<size_t>(source_); }
  /// The face that the instruction's direction points at, if the texture is a cube.
  const std::optional<CubeFace>& face() const { return face_; }
  /// As `TextureView::size` gives it.
  const std::vector<Expr>& size() const { return size_; }

  Neighbourhood read(Footprint footprint, const Direction& coordinates, const Expr& mip) const;

 private:
  using CubeTaps = std::array<std::pair<Expr, Expr>, 4>;

  Expr operand(size_t index) const { return {view_.builder(), inst_.operands[index]}; }
  Expr firstLayer() const;
  Expr sizeAt(size_t axis, const Expr& mip) const;
  Texel needed(const Texel& codes) const;
  Texel fetchOrBorder(const Position& position, const Expr& mip) const;
  Neighbourhood readCube(Footprint footprint, const Direction& direction, const Expr& mip) const;
  void fillCorner(std::vector<Texel>& texels, const Expr& atCorner, const CubeTaps& taps, const Expr& size) const;

  const TextureView& view_;
  const Sampler& sampler_;
  const ir::Inst& inst_;
  std::vector<Expr> size_;
  Expr zero_;
  Expr layer_;
  Component source_ = Component::Red;
  std::optional<Expr> reference_;  ///< As a code.
  std::optional<CubeFace> face_;
};

}  // namespace wavelane::texel
