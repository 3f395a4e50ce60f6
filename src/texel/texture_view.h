#pragma once

#include <array>
#include <functional>
#include <vector>

#include "ir/expr.h"
#include "texel/lower_textures.h"

namespace wavelane::texel {

using ir::Expr;

/// Red, green, blue and alpha.
using Texel = std::vector<Expr>;

/// The integer coordinates of a texel: x, y, and the slice or layer.
using Position = std::array<Expr, 3>;

ir::Values valuesOf(const std::vector<Expr>& exprs);
std::vector<Expr> exprsOf(ir::Builder& builder, const ir::Values& values);

/// Emits a branch, and gives what the arm that runs has made.
std::vector<Expr> choose(const Expr& condition, const std::function<std::vector<Expr>()>& whenTrue,
                         const std::function<std::vector<Expr>()>& whenFalse, ir::Hint hint = ir::Hint::None);

/// Emits the accesses to one bound texture or typed buffer.
///
/// A load has two steps. `fetch` gives *codes*, which are proportional to the values that a shader sees, and `scale`
/// makes them those values. A filter works on codes, and so scales once rather than at each tap.
class TextureView {
 public:
  /// `index` is the element of an array of resources.
  TextureView(ir::Builder& builder, uint32_t resource, ir::Value* index, BoundView bound);

  ir::Builder& builder() const { return builder_; }
  const FormatInfo& format() const { return format_; }
  ResourceKind kind() const { return builder_.kernel().entry.resources[resource_].kind; }
  bool hasMips() const { return hasMips_; }

  /// The first mip's width, height, and depth or layers, and the number of mips.
  std::vector<Expr> size() const;

  /// Out of range, the stored bits are taken as zero.
  Texel fetch(const Position& position, const Expr& mip, ir::Hint hint = ir::Hint::None) const;
  /// A stored code gives the float that is nearest to its exact value.
  Expr scale(size_t channel, const Expr& code) const;
  Texel scale(Texel codes) const;
  /// What the view's swizzle puts in a channel.
  Component source(size_t channel) const { return swizzle_[channel]; }
  /// The value of Component::Zero or Component::One.
  Expr constant(Component component) const;
  /// The last step of a load or a sample.
  Texel swizzled(const Texel& values) const;
  /// The code for a value, once it is clamped to the format's range. A missing channel keeps its default.
  Expr codeOf(size_t channel, float value) const;
  /// The code that a UNORM or SNORM channel would have after a store of `value`. For any other channel, `value`.
  Expr nearestCodeTo(size_t channel, const Expr& value) const;

  void store(const Position& position, const Texel& texel) const;

 private:
  bool isNormalized(size_t channel) const;
  /// Whether the code already has the factor that makes its scaling exact.
  bool holdsMultiple(size_t channel) const;
  double codeOfOne(size_t channel) const;
  Expr unpack(size_t channel, const Expr& word) const;
  Expr pack(size_t channel, const Expr& value) const;
  Expr decodeSrgb(const Expr& code) const;
  ir::Inst* access(ir::Op op, const Position& position, const ir::Values& rest, size_t results) const;

  ir::Builder& builder_;
  uint32_t resource_;
  ir::Value* index_;
  FormatInfo format_;
  bool hasMips_;
  bool avoidsTables_;
  Swizzle swizzle_;
};

}  // namespace wavelane::texel
