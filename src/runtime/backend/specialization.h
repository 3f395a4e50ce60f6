#pragma once

#include "runtime/backend/backend.h"
#include "texel/lower_textures.h"
#include "wavelane/data.h"

namespace wavelane::runtime {

/// The formats and samplers that are bound, with a compressed format as what it decodes to.
inline texel::Specialization specializationOf(const EntryPointInfo& entry, const Bindings& bindings) {
  texel::Specialization specialization(bindings.size());
  for (size_t index = 0; index < bindings.size(); ++index) {
    const ResourceKind kind = entry.resources[index].kind;
    texel::BoundResource& resource = specialization[index];
    for (const Bound& bound : bindings[index]) {
      const TextureShape& shape = bound.texture.shape;
      if (kind == ResourceKind::Sampler) {
        resource.samplers.push_back(bound.sampler);
      } else if (bound.texture.storage != nullptr) {
        resource.views.push_back({.format = formatInfo(shape.format).decoded,
                                  .hasMips = shape.mips > 1,
                                  .ignoresAlpha = texel::gainsAlpha(shape.format),
                                  .swizzle = bound.texture.swizzle});
      } else if (kind == ResourceKind::TypedBuffer || isTexture(kind)) {
        resource.views.push_back({bound.format, false});
      }
    }
  }
  return specialization;
}

}  // namespace wavelane::runtime
