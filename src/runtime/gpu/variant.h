// What a pipeline depends on in the resources that are bound.
#pragma once

#include "runtime/backend/backend.h"
#include "runtime/gpu/context.h"
#include "texel/lower_textures.h"

namespace wavelane::gpu {

/// What a kernel does with a texture or a typed buffer.
struct TextureUse {
  std::vector<uint32_t> samplers;
  bool hasAtomics = false;
  bool loads = false;
  bool gathers = false;
  bool hasGradients = false;
  bool exceedsVulkan = false;  ///< It has an offset that the device lacks, or measures or clamps the level of detail.
};

std::vector<TextureUse> textureUsesOf(const Context& context, const ir::Kernel& kernel);

/// The hardware converts and samples texels wherever it gives Direct3D's results. Elsewhere, as for stores of half
/// floats, which Vulkan may round up, the shader sees the texels' bits and does it in code.
struct Variant {
  texel::Specialization textures;
  spirv::Views views;
  /// A buffer is empty, or ends inside a word. The driver cannot check that, so the shader must.
  bool hasOddBuffer = false;
  /// For a kernel from SPIR-V: an output shares memory with another binding; and see runtime::findPartialElements.
  bool hasOverlap = false;
  std::vector<uint32_t> partialElements;

  auto operator<=>(const Variant&) const = default;
};

Variant variantOf(const Context& context, const EntryPointInfo& entry, const std::vector<TextureUse>& uses,
                  const runtime::Bindings& bindings);

}  // namespace wavelane::gpu
