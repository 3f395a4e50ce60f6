#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace wavelane::texel {

inline double srgbToLinear(double stored) {
  return stored <= 0.04045 ? stored / 12.92 : std::pow((stored + 0.055) / 1.055, 2.4);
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

/// Finds the 8-bit code that is nearest on the curve, with no call of `pow`.
class SrgbEncoder {
 public:
  static const SrgbEncoder& instance() {
    static const SrgbEncoder encoder;
    return encoder;
  }

  /// `light` is from 0 to 1.
  uint32_t codeOf(double light) const {
    const uint32_t code = firstCodes_[static_cast<int32_t>(light * kSteps)];
    return light < ends_[code] ? code : code + 1;
  }

 private:
  /// So many that no step of light holds the ends of two codes, which lie at least 1 / (255 * 12.92) apart.
  static constexpr int32_t kSteps = 4096;

  SrgbEncoder() {
    for (size_t code = 0; code < ends_.size(); ++code)
      ends_[code] = srgbToLinear((static_cast<double>(code) + 0.5) / 255);
    uint8_t code = 0;
    for (int32_t step = 0; step <= kSteps; ++step) {
      while (ends_[code] <= static_cast<double>(step) / kSteps) ++code;
      firstCodes_[step] = code;
    }
  }

  std::array<double, 256> ends_{};  ///< The light at which each code gives way to the next.
  std::array<uint8_t, kSteps + 1> firstCodes_{};
};

}  // namespace wavelane::texel
