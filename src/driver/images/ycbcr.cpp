// Sampler Y'CbCr conversion. Shaders sample an RGBA copy of the image, which is made again before a dispatch if the
// planes have changed. Vulkan filters before it converts, but the conversion is affine, so the order makes no
// difference. Chroma is reconstructed at each texel of luma, which is what Vulkan calls explicit reconstruction.
#include "driver/images/ycbcr.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "driver/api/entry_points.h"
#include "driver/images/views.h"
#include "support/refuse.h"
#include "texel/blit.h"

namespace wavelane::driver {
namespace {

using Rgba = std::array<float, 4>;

/// Vulkan keeps Cr in red, Y' in green and Cb in blue.
enum YcbcrChannel : size_t { kCr, kLuma, kCb };

struct Conversion : Handled<Conversion, VkSamplerYcbcrConversion> {
  explicit Conversion(const VkSamplerYcbcrConversionCreateInfo& given) : info(given) {}

  const VkSamplerYcbcrConversionCreateInfo info;
};

/// Takes the stored channels of a texel to its colour.
class ColourModel {
 public:
  ColourModel(const VkSamplerYcbcrConversionCreateInfo& info, int bits)
      : swizzle_(swizzleOf(info.components)), weights_(weightsOf(info.ycbcrModel)) {
    if (info.ycbcrModel == VK_SAMPLER_YCBCR_MODEL_CONVERSION_RGB_IDENTITY) return;
    // A narrow range is 16 to 235 for luma and 16 to 240 for chroma, in the top eight bits of a code.
    const float largest = std::ldexp(1.0F, bits) - 1;
    const float step = std::ldexp(1.0F, bits - 8) / largest;
    const bool isNarrow = info.ycbcrRange == VK_SAMPLER_YCBCR_RANGE_ITU_NARROW;
    zero_ = {128 * step, isNarrow ? 16 * step : 0, 128 * step};
    if (isNarrow) scale_ = {1 / (224 * step), 1 / (219 * step), 1 / (224 * step)};
  }

  Rgba operator()(float cr, float luma, float cb) const {
    const std::array<float, 6> byComponent = {cr, luma, cb, 1, 0, 1};
    Rgba colour{};
    for (size_t channel = 0; channel < colour.size(); ++channel)
      colour[channel] = byComponent[static_cast<size_t>(swizzle_[channel])];
    for (size_t channel = 0; channel < 3; ++channel)
      colour[channel] = (colour[channel] - zero_[channel]) * scale_[channel];
    if (!weights_) return colour;
    const auto [ofRed, ofBlue] = *weights_;
    const float red = colour[kLuma] + 2 * (1 - ofRed) * colour[kCr];
    const float blue = colour[kLuma] + 2 * (1 - ofBlue) * colour[kCb];
    return {red, (colour[kLuma] - ofRed * red - ofBlue * blue) / (1 - ofRed - ofBlue), blue, colour[3]};
  }

 private:
  /// The shares of red and blue in luma.
  using Weights = std::optional<std::pair<float, float>>;

  static Weights weightsOf(VkSamplerYcbcrModelConversion model) {
    switch (model) {
      case VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_601: return {{0.299F, 0.114F}};
      case VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_709: return {{0.2126F, 0.0722F}};
      case VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_2020: return {{0.2627F, 0.0593F}};
      default: return std::nullopt;
    }
  }

  Swizzle swizzle_;
  Weights weights_;
  std::array<float, 3> zero_ = {0, 0, 0};
  std::array<float, 3> scale_ = {1, 1, 1};
};

class ConvertedTexture : public runtime::HostTexture {
 public:
  ConvertedTexture(const Image& image, const VkImageSubresourceRange& part,
                   const VkSamplerYcbcrConversionCreateInfo& info)
      : HostTexture({Format::R32G32B32A32_FLOAT, texelsOf(image, VK_IMAGE_ASPECT_PLANE_0_BIT, part).size}),
        info_(info),
        model_(info, formatInfo(image.format.planes[0].format).channels[0].bits) {
    for (const PlaneFormat& format : image.format.planes)
      planes_.push_back({format, image.plane(format.aspect).allocation, texelsOf(image, format.aspect, part)});
  }

  bool isDerived() const override { return true; }

  void refresh() override {
    const auto hasChanged = [](Plane& plane) { return plane.known.update(plane.texels); };
    if (std::ranges::count_if(planes_, hasChanged) == 0) return;
    const auto [width, height, layers] = shape().size;
    constexpr uint32_t kBandHeight = 16;
    for (uint32_t layer = 0; layer < layers; ++layer) {
      for (uint32_t top = 0; top < height; top += kBandHeight)
        convert({0, top, layer}, {width, std::min(kBandHeight, height - top), 1});
    }
  }

 private:
  struct Plane {
    PlaneFormat format;
    std::shared_ptr<const Allocation> allocation;
    texel::Surface texels;
    texel::KnownTexels known;
  };

  static texel::Surface texelsOf(const Image& image, VkImageAspectFlags aspect, const VkImageSubresourceRange& part) {
    return image.region(aspect, part.baseMipLevel, part.baseArrayLayer, part.layerCount).surface;
  }

  /// A plane's values at each texel of a box of the image.
  std::vector<Rgba> reconstruct(const Plane& plane, Size3 origin, Size3 extent) const {
    const Filter filter = info_.chromaFilter == VK_FILTER_LINEAR ? Filter::Linear : Filter::Point;
    const auto stretch = [&](size_t axis, uint32_t sharing, VkChromaLocation location) {
      // A cosited sample lies at the first of its two texels, rather than between them.
      const bool isMoved = sharing > 1 && filter == Filter::Linear && location == VK_CHROMA_LOCATION_COSITED_EVEN;
      const double begin = origin[axis] + (isMoved ? 0.5 : 0.0);
      return texel::Stretch{begin / sharing, (begin + extent[axis]) / sharing};
    };
    std::vector<Rgba> values(size_t{extent[0]} * extent[1]);
    const texel::Blit blit = {
        plane.texels,
        {stretch(0, plane.format.width, info_.xChromaOffset), stretch(1, plane.format.height, info_.yChromaOffset),
         stretch(2, 1, VK_CHROMA_LOCATION_MIDPOINT)},
        filter,
        texel::Surface::tight(Format::R32G32B32A32_FLOAT, extent, reinterpret_cast<std::byte*>(values.data()))};
    blit.run();
    return values;
  }

  void convert(Size3 origin, Size3 extent) {
    std::vector<std::vector<Rgba>> values;
    for (const Plane& plane : planes_) values.push_back(reconstruct(plane, origin, extent));
    // Where Cr has no plane of its own, it follows Cb in the second.
    const size_t channelOfCr = planes_.size() == 2 ? 1 : 0;
    std::vector<Rgba>& colours = values[0];
    for (size_t index = 0; index < colours.size(); ++index)
      colours[index] = model_(values.back()[index][channelOfCr], values[0][index][0], values[1][index][0]);
    texel::copy(texel::Surface::tight(shape().format, extent, reinterpret_cast<std::byte*>(colours.data())),
                mip(0).part(origin, extent));
  }

  VkSamplerYcbcrConversionCreateInfo info_;
  ColourModel model_;
  std::vector<Plane> planes_;
};

VkResult CreateSamplerYcbcrConversion(VkDevice, const VkSamplerYcbcrConversionCreateInfo* info,
                                      const VkAllocationCallbacks*, VkSamplerYcbcrConversion* made) {
  if (!ImageFormat::of(info->format).isMultiPlanar())
    throw Failure(VK_ERROR_FORMAT_NOT_SUPPORTED, "a sampler Y'CbCr conversion needs a multi-planar format");
  return Conversion::create(made, *info);
}

}  // namespace

std::shared_ptr<runtime::HostTexture> convertedTexture(const Image& image, const VkImageSubresourceRange& part,
                                                       VkSamplerYcbcrConversion conversion) {
  if (!image.format.isMultiPlanar()) refuse("an image of one plane cannot be viewed as several");
  return std::make_shared<ConvertedTexture>(image, part, Conversion::from(conversion).info);
}

EntryPoints ycbcrEntryPoints() {
  return {ENTRY_POINT(CreateSamplerYcbcrConversion),
          ENTRY_POINT_AS(DestroySamplerYcbcrConversion, Conversion::destroy)};
}

}  // namespace wavelane::driver
