#pragma once

#include <algorithm>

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

/// The structured buffers of a kernel from SPIR-V that are bound to a range which ends inside an element. Vulkan lets
/// the kernel reach those bytes, so it needs passes::addressByBytes.
inline std::vector<uint32_t> findPartialElements(const ir::Kernel& kernel, const Bindings& bindings) {
  std::vector<uint32_t> found;
  if (kernel.memoryModel == ir::MemoryModel::Direct3D) return found;
  for (uint32_t index = 0; index < bindings.size(); ++index) {
    const ResourceInfo& resource = kernel.entry.resources[index];
    const uint32_t stride = resource.element.size;
    if (resource.kind != ResourceKind::StructuredBuffer || resource.hasCounter || stride == 0) continue;
    const auto isPartial = [&](const Bound& bound) {
      return bound.buffer.size % stride != 0 && !(resource.fixedBlock && bound.buffer.size > stride);
    };
    if (std::ranges::any_of(bindings[index], isPartial)) found.push_back(index);
  }
  return found;
}

}  // namespace wavelane::runtime
