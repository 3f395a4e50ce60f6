// The operands of Sample, SampleGrad and Gather. Those that a texture's kind lacks are 0.
#pragma once

#include <cstddef>

namespace wavelane::ir::sampling {

enum Operand : size_t {
  kTextureIndex = 0,
  kSamplerIndex = 1,
  kCoordinates = 2,  ///< u, v, w; a cube's direction.
  kLayer = 5,
  kOffsets = 6,     ///< Three, in texels.
  kReference = 9,   ///< Compared with the red channel when the sampler is a comparison sampler.
  kLevel = 10,      ///< Sample only.
  kGradientX = 10,  ///< SampleGrad only: three each.
  kGradientY = 13,
  kLeastLevel = 16,  ///< SampleGrad only: a lower bound on the level of detail, after the sampler's bias and bounds.
};

/// With this `immediate`, a SampleGrad reads no texel. It gives the level of detail that it would use, that level
/// before it is clamped, and two zeros.
constexpr unsigned kMeasures = 1;

}  // namespace wavelane::ir::sampling
