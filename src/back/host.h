// What the runtime hands to the back ends that run in host memory: the CPU's and the interpreter.
// Generated code reads these structs directly.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "wavelane/reflection.h"

namespace wavelane::host {

/// So that every byte offset fits a signed 32-bit gather index.
inline constexpr size_t kMaxResourceBytes = (size_t{1} << 31) - 4096;
inline constexpr size_t kCacheLine = 64;
inline constexpr uint32_t kMaxMips = 15;
inline constexpr uint32_t kDefaultWaveSize = 32;

/// Texel (x, y, z) starts at Descriptor::data + offset + z * slicePitch + y * rowPitch + x * its size.
/// A dimension that the kind lacks is 1. A mip past the view's last is all zeros.
struct Mip {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t depth = 0;  ///< Or layers.
  uint32_t offset = 0;
  uint32_t rowPitch = 0;
  uint32_t slicePitch = 0;
};

/// A view of a resource. No byte outside the view is ever touched, so it may be the caller's own memory.
struct Descriptor {
  std::byte* data = nullptr;  ///< Aligned to its scalars.
  uint32_t* counter = nullptr;
  uint32_t size = 0;  ///< A structured buffer's elements; a raw or constant buffer's bytes.
  uint32_t mipCount = 0;
  /// The memory is the caller's own, so the caller or another device may use it during a dispatch.
  bool borrowed = false;
  uint64_t address = 0;    ///< Of a window of device memory: see addresses.h.
  Mip mips[kMaxMips + 1];  ///< A typed buffer is one row of mip 0.
};

/// The bytes from a view's start to the end of its furthest mip, with the padding between rows.
inline size_t texelSpan(const Descriptor& view) {
  size_t bytes = 0;
  for (const Mip& mip : view.mips) {
    if (mip.width == 0) break;
    bytes = std::max(bytes, mip.offset + size_t{mip.slicePitch} * mip.depth);
  }
  return bytes;
}

/// The descriptors of one declared resource: one, or an array's. Samplers and unused resources need none.
/// Device memory has the windows of every allocation that has an address.
struct Binding {
  const Descriptor* descriptors = nullptr;
  uint32_t count = 0;
};

/// The view of a resource that is not `writable` overlaps none that is.
struct Dispatch {
  const Binding* bindings = nullptr;  ///< In the order of the kernel's resources.
  Size3 groups = {1, 1, 1};
  /// Never null. Any thread or signal handler may set it; the dispatch then ends soon, even from an endless loop.
  const std::atomic<bool>* cancel = nullptr;
  /// Some allocation of the kernel's device memory is past kMaxResourceBytes, so its first window does not hold it all.
  bool hasLargeAllocation = false;
  Size3 firstGroup = {0, 0, 0};
};

/// The id of a dispatch's group, where `index` counts them row by row.
inline Size3 groupAt(const Dispatch& dispatch, uint64_t index) {
  const auto row = static_cast<uint32_t>(index / dispatch.groups[0]);
  return {dispatch.firstGroup[0] + static_cast<uint32_t>(index % dispatch.groups[0]),
          dispatch.firstGroup[1] + row % dispatch.groups[1], dispatch.firstGroup[2] + row / dispatch.groups[1]};
}

}  // namespace wavelane::host
