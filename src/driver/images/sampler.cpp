#include <algorithm>
#include <cmath>

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/api/object.h"
#include "driver/images/formats.h"
#include "driver/images/images.h"
#include "support/refuse.h"
#include "texel/limits.h"

namespace wavelane::driver {
namespace {

/// A sampler keeps its border as floats. They hold the greatest integers too, since a conversion saturates.
float exactly(int64_t number) {
  const auto real = static_cast<float>(number);
  if (static_cast<int64_t>(real) == number || number == INT32_MAX || number == UINT32_MAX) return real;
  refuse("a sampler's border holds {}; an integer that a float cannot hold is not supported", number);
}

std::array<float, 4> customBorderOf(const VkSamplerCreateInfo& info) {
  const auto* custom = findInChain<VkSamplerCustomBorderColorCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT);
  if (custom == nullptr) refuse("a sampler asks for a custom border colour, and gives none");
  const VkClearColorValue& given = custom->customBorderColor;
  std::array<float, 4> border{};
  if (info.borderColor == VK_BORDER_COLOR_FLOAT_CUSTOM_EXT) {
    std::ranges::copy(given.float32, border.begin());
  } else if (formatInfo(ImageFormat::of(custom->format).planes[0].format).encoding == Encoding::SInt) {
    std::ranges::transform(given.int32, border.begin(), exactly);
  } else {
    std::ranges::transform(given.uint32, border.begin(), exactly);
  }
  if (std::ranges::any_of(border, [](float number) { return std::isnan(number); }))
    refuse("a sampler's border holds NaN, which is not supported");
  return border;
}

std::array<float, 4> borderOf(const VkSamplerCreateInfo& info) {
  switch (info.borderColor) {
    case VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK:
    case VK_BORDER_COLOR_INT_TRANSPARENT_BLACK: return {0, 0, 0, 0};
    case VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK:
    case VK_BORDER_COLOR_INT_OPAQUE_BLACK: return {0, 0, 0, 1};
    case VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE:
    case VK_BORDER_COLOR_INT_OPAQUE_WHITE: return {1, 1, 1, 1};
    default: return customBorderOf(info);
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
  if (std::ranges::count(state.address, AddressMode::Border) != 0) state.border = borderOf(info);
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
