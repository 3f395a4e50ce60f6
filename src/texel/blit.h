#pragma once

#include <array>

#include "texel/surface.h"
#include "wavelane/sampler.h"

namespace wavelane::texel {

/// Along one axis, where the target's two edges lie in the source, in texels. For a flip, `end` is the less.
struct Stretch {
  double begin = 0;
  double end = 0;
};

/// A copy that scales, flips and converts. Each texel of `to` gets what a sampler that clamps reads at its centre.
struct Blit {
  /// The box of `from` that it reads.
  Surface source() const;
  void run() const;

  Surface from;
  std::array<Stretch, 3> stretches;
  Filter filter = Filter::Point;  ///< Integers are never blended.
  Surface to;                     ///< Not compressed.
};

}  // namespace wavelane::texel
