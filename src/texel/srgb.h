#pragma once

#include <array>
#include <cmath>

namespace wavelane::texel {

inline double srgbToLinear(double stored) {
  return stored <= 0.04045 ? stored / 12.92 : std::pow((stored + 0.055) / 1.055, 2.4);
}

inline double linearToSrgb(double light) {
  return light <= 0.0031308 ? light * 12.92 : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
}

/// The light of each 8-bit code.
inline const std::array<float, 256>& srgbTable() {
  static const auto table = [] {
    std::array<float, 256> light{};
    for (size_t code = 0; code < light.size(); ++code) light[code] = srgbToLinear(static_cast<double>(code) / 255);
    return light;
  }();
  return table;
}

}  // namespace wavelane::texel
