#include "runtime/gpu/samplers.h"

#include <algorithm>

namespace wavelane::gpu {
namespace {

VkSamplerCreateInfo describe(const Context& context, const Sampler& sampler) {
  // Our enumerations are in Vulkan's order.
  const auto address = [&](size_t axis) { return static_cast<VkSamplerAddressMode>(sampler.address[axis]); };
  const bool anisotropic = sampler.maxAnisotropy > 1 && context.features.core.features.samplerAnisotropy;
  const float minLod = std::clamp(sampler.minLod, 0.0F, VK_LOD_CLAMP_NONE);
  const float mostBias = context.limits().maxSamplerLodBias;
  return {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
          .magFilter = static_cast<VkFilter>(sampler.magFilter),
          .minFilter = static_cast<VkFilter>(sampler.minFilter),
          .mipmapMode = static_cast<VkSamplerMipmapMode>(sampler.mipFilter),
          .addressModeU = address(0),
          .addressModeV = address(1),
          .addressModeW = address(2),
          .mipLodBias = std::clamp(sampler.lodBias, -mostBias, mostBias),
          .anisotropyEnable = anisotropic ? VK_TRUE : VK_FALSE,
          .maxAnisotropy = std::min(static_cast<float>(sampler.maxAnisotropy), context.limits().maxSamplerAnisotropy),
          .minLod = minLod,
          .maxLod = std::clamp(sampler.maxLod, minLod, VK_LOD_CLAMP_NONE),
          .borderColor = borderOf(sampler).value_or(VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK)};
}

}  // namespace

std::optional<VkBorderColor> borderOf(const Sampler& sampler) {
  using Colour = std::array<float, 4>;
  if (sampler.border == Colour{0, 0, 0, 0}) return VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK;
  if (sampler.border == Colour{0, 0, 0, 1}) return VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK;
  if (sampler.border == Colour{1, 1, 1, 1}) return VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE;
  return std::nullopt;
}

Owned<VkSampler> Samplers::get(const Sampler& sampler) {
  std::erase_if(live_, [](const Entry& entry) { return entry.handle.expired(); });
  if (const auto same = std::ranges::find(live_, sampler, &Entry::state); same != live_.end()) {
    return same->handle.lock();
  }
  context_.requireAtMost(live_.size() + 1, context_.limits().maxSamplerAllocationCount, "different samplers at a time");
  Owned<VkSampler> made = context_.make(context_.api.CreateSampler, context_.api.DestroySampler,
                                        describe(context_, sampler), "making a sampler");
  live_.push_back({sampler, made});
  return made;
}

}  // namespace wavelane::gpu
