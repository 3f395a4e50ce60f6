#pragma once

#include <array>
#include <cfloat>
#include <compare>
#include <cstdint>

namespace wavelane {

enum class Filter : uint8_t { Point, Linear };
enum class AddressMode : uint8_t { Wrap, Mirror, Clamp, Border, MirrorOnce };
enum class Comparison : uint8_t { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always };
/// What a filter makes of the texels that have some weight.
enum class FilterReduction : uint8_t { Average, Minimum, Maximum };

/// The defaults are those of Direct3D's null sampler.
struct Sampler {
  Filter minFilter = Filter::Linear;
  Filter magFilter = Filter::Linear;
  Filter mipFilter = Filter::Linear;
  std::array<AddressMode, 3> address = {AddressMode::Clamp, AddressMode::Clamp, AddressMode::Clamp};
  Comparison comparison = Comparison::Never;
  std::array<float, 4> border = {1, 1, 1, 1};
  float lodBias = 0;
  float minLod = -FLT_MAX;
  float maxLod = FLT_MAX;      ///< `minLod` wins if it is greater.
  uint32_t maxAnisotropy = 1;  ///< From 1 to 16. Above 1, filtering is anisotropic.
  FilterReduction reduction = FilterReduction::Average;
  /// Coordinates count texels, rather than run from 0 to 1, and only the first mip is read. A cube ignores it.
  bool unnormalized = false;

  auto operator<=>(const Sampler&) const = default;
};

}  // namespace wavelane
