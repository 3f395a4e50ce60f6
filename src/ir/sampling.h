// The operands of Sample, SampleGrad and Gather. Those that a texture's kind lacks are 0.
#pragma once

#include <cstddef>

#include "ir/signature.h"

namespace wavelane::ir::sampling {

enum Operand : size_t {
  kTextureIndex = positionOf(Op::Sample, "arrayIndex"),
  kSamplerIndex = positionOf(Op::Sample, "samplerIndex"),
  kCoordinates = positionOf(Op::Sample, "u"),  ///< u, v, w; a cube's direction.
  kLayer = positionOf(Op::Sample, "layer"),
  kOffsets = positionOf(Op::Sample, "offsetU"),      ///< Three, in texels.
  kReference = positionOf(Op::Sample, "reference"),  ///< What a comparison sampler compares with.
  kLevel = positionOf(Op::Sample, "level"),          ///< Sample only.
  kGradientX = positionOf(Op::SampleGrad, "dudx"),   ///< SampleGrad only: three each.
  kGradientY = positionOf(Op::SampleGrad, "dudy"),
  /// SampleGrad only: a lower bound on the level of detail, after the sampler's bias and bounds.
  kLeastLevel = positionOf(Op::SampleGrad, "leastLevel"),
};

/// With this `immediate`, a SampleGrad reads no texel. It gives the level of detail that it would use, that level
/// before it is clamped, and two zeros.
constexpr unsigned kMeasures = 1;

}  // namespace wavelane::ir::sampling
