#pragma once

#include "cli/view/window.h"
#include "io/image.h"

namespace wavelane::cli {

/// Where a texture lies in a window: fitted to it, and then zoomed.
class Viewport {
 public:
  using Point = std::array<double, 2>;

  void fit(Size2 window, Size3 texture);
  /// Doubles the scale for each step, keeping what is under the pixel there.
  void zoom(int steps, std::array<int, 2> pixel);
  /// In texels, which may be outside the texture.
  Point toTexture(std::array<int, 2> pixel) const { return {along(0, pixel[0]), along(1, pixel[1])}; }
  /// The first layer of the first mip, as Window::show takes it.
  std::vector<uint32_t> paint(const io::Image& image) const;

 private:
  double along(size_t axis, int pixel) const;

  Size2 window_{};
  Size3 texture_{};
  int zoom_ = 0;
  Point centre_ = {0.5, 0.5};  ///< What is in the middle of the window, as a fraction of the texture.
};

}  // namespace wavelane::cli
