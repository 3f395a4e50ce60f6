// What a pipeline depends on in the resources that are bound.
#pragma once

#include "runtime/backend.h"
#include "runtime/gpu/context.h"
#include "texel/lower_textures.h"

namespace wavelane::gpu {

/// What a kernel does with a texture or a typed buffer.
struct TextureUse {
  std::vector<uint32_t> samplers;
  bool hasAtomics = false;
  bool exceedsVulkan = false;  ///< It varies the offset of a sample, or measures the level of detail.
};

std::vector<TextureUse> textureUsesOf(const ir::Kernel& kernel);

/// The hardware converts and samples texels wherever it gives Direct3D's results. Elsewhere, as for stores of half
/// floats, which Vulkan may round up, the shader sees the texels' bits and does it in code.
struct Variant {
  texel::Specialization textures;
  spirv::Views views;
  bool hasEmptyBuffer = false;  ///< Which no descriptor can describe, so the shader must check for itself.

  auto operator<=>(const Variant&) const = default;
};

Variant variantOf(const Context& context, const EntryPointInfo& entry, const std::vector<TextureUse>& uses,
                  const runtime::Bindings& bindings);

/// Vulkan's name for the border, if it has one.
std::optional<VkBorderColor> borderOf(const Sampler& sampler);

}  // namespace wavelane::gpu
