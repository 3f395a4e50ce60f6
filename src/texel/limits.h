// Direct3D's limits on a texture and a sampler.
#pragma once

#include <cstdint>

namespace wavelane::texel {

inline constexpr uint32_t kMaxSide = 16384;
/// Also of layers, and of every side in three dimensions.
inline constexpr uint32_t kMaxDepth = 2048;
inline constexpr uint32_t kMaxAnisotropy = 16;

}  // namespace wavelane::texel
