#include "cli/view/viewport.h"

#include <algorithm>
#include <cmath>

namespace wavelane::cli {

void Viewport::fit(Size2 window, Size3 texture) {
  window_ = window;
  texture_ = texture;
}

double Viewport::along(size_t axis, int pixel) const {
  const double scale = std::ldexp(std::min(1.0 * window_[0] / texture_[0], 1.0 * window_[1] / texture_[1]), zoom_);
  return (pixel + 0.5 - window_[axis] / 2.0) / scale + centre_[axis] * texture_[axis];
}

void Viewport::zoom(int steps, std::array<int, 2> pixel) {
  constexpr int kClosest = 10;
  const Point before = toTexture(pixel);
  zoom_ = std::clamp(zoom_ + steps, 0, kClosest);
  const Point after = toTexture(pixel);
  for (const size_t axis : {0, 1}) {
    centre_[axis] = zoom_ == 0 ? 0.5 : centre_[axis] + (before[axis] - after[axis]) / texture_[axis];
  }
}

std::vector<uint32_t> Viewport::paint(const io::Image& image) const {
  constexpr uint32_t kBackground = 0x181818;
  const FormatInfo& format = formatInfo(image.format);
  const bool isGrey = format.channelCount() == 1;
  const size_t greyChannel = format.channels[0].bits != 0 ? 0 : 3;
  const io::Image rgba = io::convert(image, Format::R8G8B8A8_UNORM);

  // For each pixel along an axis, its texel, or the texture's size where it has none.
  std::array<std::vector<size_t>, 2> texels;
  for (const size_t axis : {0, 1}) {
    for (uint32_t pixel = 0; pixel < window_[axis]; ++pixel) {
      const double texel = along(axis, static_cast<int>(pixel));
      texels[axis].push_back(texel >= 0 && texel < texture_[axis] ? static_cast<size_t>(texel) : texture_[axis]);
    }
  }
  std::vector<uint32_t> pixels(size_t{window_[0]} * window_[1], kBackground);
  uint32_t* pixel = pixels.data();
  for (const size_t y : texels[1]) {
    for (const size_t x : texels[0]) {
      if (x < texture_[0] && y < texture_[1]) {
        const auto* code = reinterpret_cast<const uint8_t*>(&rgba.bytes[(y * texture_[0] + x) * 4]);
        *pixel = isGrey ? code[greyChannel] * 0x010101 : code[0] << 16 | code[1] << 8 | code[2];
      }
      ++pixel;
    }
  }
  return pixels;
}

}  // namespace wavelane::cli
