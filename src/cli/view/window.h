// A window of pixels and text. This is all that the viewer needs of the window system.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace wavelane::cli {

using Size2 = std::array<uint32_t, 2>;

struct WindowState {
  Size2 size{};
  std::array<int, 2> pointer{};
  std::array<bool, 2> buttons{};  ///< Left and right.
  bool closed = false;
  /// Since the last poll: the characters typed, and the wheel's clicks away from the user.
  std::string typed;
  int wheel = 0;
};

class Window {
 public:
  /// Throws DeviceError where there is no display.
  Window(const std::string& title, Size2 size);
  ~Window();

  const WindowState& poll();
  /// `pixels` are 0xRRGGBB, row by row, for the size that the last poll gave. The lines go over the top left corner.
  void show(std::span<uint32_t> pixels, std::span<const std::string> lines);

 private:
  struct Native;
  std::unique_ptr<Native> native_;
  WindowState state_;
};

}  // namespace wavelane::cli
