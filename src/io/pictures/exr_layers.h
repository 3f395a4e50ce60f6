// Which channels of an EXR file make the picture.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wavelane::io {

/// The names in one of a file's headers.
struct ExrPart {
  std::string name;
  std::vector<std::string> channels;
};

struct ExrLayer {
  enum class Kind : uint8_t { Colour, LumaChroma, Grey, Vector, Unknown };

  size_t part = 0;
  std::string name;
  Kind kind = Kind::Unknown;
  /// Those that become red, green, blue and alpha; empty where there is none. Grey has only the first and the last.
  std::array<std::string, 4> channels;
};

/// `wanted` is the name of a layer, or a list of one to four channels. If it is empty, this gives the file's main
/// picture, and throws InputError where that is a matter of opinion.
ExrLayer chooseLayer(std::span<const ExrPart> parts, std::string_view wanted);

}  // namespace wavelane::io
