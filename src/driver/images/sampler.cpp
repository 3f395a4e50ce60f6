#include <algorithm>
#include <cmath>

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/api/object.h"
#include "driver/images/images.h"
#include "support/refuse.h"
#include "texel/limits.h"

namespace wavelane::driver {
namespace {

std::array<float, 4> borderOf(VkBorderColor colour) {
  switch (colour) {
    case VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK:
    case VK_BORDER_COLOR_INT_TRANSPARENT_BLACK: return {0, 0, 0, 0};
    case VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK:
    case VK_BORDER_COLOR_INT_OPAQUE_BLACK: return {0, 0, 0, 1};
    case VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE:
    case VK_BORDER_COLOR_INT_OPAQUE_WHITE: return {1, 1, 1, 1};
    default: throw Failure(VK_ERROR_FEATURE_NOT_PRESENT, "a sampler's custom border colour is not supported");
  }
}

/// Our enumerations are in Vulkan's order.
template <class Ours>
Ours converted(uint32_t value, Ours last, const char* what) {
  if (value > static_cast<uint32_t>(last)) refuse("a sampler's {} {} is not supported", what, value);
  return static_cast<Ours>(value);
}

/// Code is compiled for each state, so a setting that has no effect keeps its default.
Sampler stateOf(const VkSamplerCreateInfo& info) {
  const auto address = [](VkSamplerAddressMode mode) {
    return converted(mode, AddressMode::MirrorOnce, "address mode");
  };
  Sampler state{.minFilter = converted(info.minFilter, Filter::Linear, "filter"),
                .magFilter = converted(info.magFilter, Filter::Linear, "filter"),
                .mipFilter = converted(info.mipmapMode, Filter::Linear, "mipmap mode"),
                .address = {address(info.addressModeU), address(info.addressModeV), address(info.addressModeW)},
                .lodBias = info.mipLodBias,
                .minLod = info.minLod,
                .maxLod = info.maxLod,
                .unnormalized = info.unnormalizedCoordinates != VK_FALSE};
  if (std::isnan(state.lodBias) || std::isnan(state.minLod) || std::isnan(state.maxLod))
    refuse("a sampler's mipLodBias, minLod or maxLod is NaN");
  if (std::ranges::count(state.address, AddressMode::Border) != 0) state.border = borderOf(info.borderColor);
  if (info.compareEnable != VK_FALSE) state.comparison = converted(info.compareOp, Comparison::Always, "comparison");
  if (info.anisotropyEnable != VK_FALSE && info.maxAnisotropy > 1)
    state.maxAnisotropy = static_cast<uint32_t>(std::min<float>(info.maxAnisotropy, texel::kMaxAnisotropy));
  if (const auto* reduction = findInChain<VkSamplerReductionModeCreateInfo>(
          info.pNext, VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO)) {
    state.reduction = converted(reduction->reductionMode, FilterReduction::Maximum, "reduction mode");
  }
  return state;
}

/// A Y'CbCr conversion is no part of it, since the view has the same one. See ycbcr.cpp.
struct SamplerObject : Handled<SamplerObject, VkSampler> {
  explicit SamplerObject(const VkSamplerCreateInfo& info) : state(stateOf(info)) {}

  const Sampler state;
};

VkResult CreateSampler(VkDevice, const VkSamplerCreateInfo* info, const VkAllocationCallbacks*, VkSampler* made) {
  return SamplerObject::create(made, *info);
}

}  // namespace

void describeSampler(Descriptor& descriptor, VkSampler sampler) {
  if (sampler != VK_NULL_HANDLE) descriptor.bound.sampler = SamplerObject::from(sampler).state;
}

EntryPoints samplerEntryPoints() {
  return {ENTRY_POINT(CreateSampler), ENTRY_POINT_AS(DestroySampler, SamplerObject::destroy)};
}

}  // namespace wavelane::driver
