#pragma once

#include "texel/texture_view.h"

namespace wavelane::texel {

/// Emits the work of a Sample, SampleGrad or Gather, for one view and one sampler.
Texel sample(const TextureView& view, const Sampler& sampler, const ir::Inst& inst);

}  // namespace wavelane::texel
