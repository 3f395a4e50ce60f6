// A Gaussian blur of a 2D texture, with clamped edges, on any device.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "wavelane/resources.h"

namespace wavelane {

/// Pairs are across and down.
struct BlurOptions {
  /// In texels. 0 leaves that axis sharp.
  std::array<double, 2> sigma = {1, 1};
  /// Taps on each side of the centre. By default three sigma, rounded up.
  std::optional<std::array<uint32_t, 2>> radius;
  uint32_t passes = 1;
  /// Above 1, blurs a copy that is so many times smaller and enlarges the result: faster, and approximate.
  uint32_t downscale = 1;
  /// Takes the colours as sRGB and blurs their light, instead of the stored values.
  bool linearLight = false;
  /// Blurs each channel by itself. Otherwise colours are weighted by alpha, so that none bleeds from transparent
  /// texels.
  bool premultiplied = false;
};

/// The 2 * radius + 1 weights, which sum to 1.
WAVELANE_API std::vector<double> gaussianWeights(double sigma, uint32_t radius);

/// Keeps its kernels and working textures from one run to the next. One thread at a time may use it.
class WAVELANE_API Blur {
 public:
  Blur(const Device& device, const BlurOptions& options);
  Blur(Blur&&) noexcept;
  Blur& operator=(Blur&&) noexcept;
  ~Blur();

  /// Two textures of one size, with one layer, in formats that are not integers. It uses their first mips.
  void run(const Texture& from, const Texture& to);

 private:
  class Plan;
  Device device_;
  BlurOptions options_;
  std::unique_ptr<Plan> plan_;
};

}  // namespace wavelane
