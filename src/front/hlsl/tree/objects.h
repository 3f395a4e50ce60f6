// The built-in types that are not numbers: resources, samplers, and those of Effects and the other stages.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "wavelane/reflection.h"

namespace wavelane::hlsl {

/// An object has one of the first bits, and any of those from kWritable on.
enum ObjectTrait : uint32_t {
  kConstants = 1 << 0,
  kStructured = 1 << 1,
  kAppend = 1 << 2,
  kConsume = 1 << 3,
  kRaw = 1 << 4,
  kTyped = 1 << 5,
  k1D = 1 << 6,
  k2D = 1 << 7,
  k3D = 1 << 8,
  kCube = 1 << 9,
  kMultisample = 1 << 10,
  kSampler = 1 << 11,
  kStream = 1 << 12,
  kHeap = 1 << 13,
  kHeapEntry = 1 << 14,
  kOpaque = 1 << 15,  ///< May be declared and passed around, and nothing more.

  kWritable = 1 << 16,
  kLayered = 1 << 17,
  kComparison = 1 << 18,
  kPushed = 1 << 19,
  kCombined = 1 << 20,  ///< A texture with a sampler of its own, which is the next resource.
  kTextureBuffer = 1 << 21,

  kMipmapped = k1D | k2D | k3D | kCube,
  kTexels = kTyped | kMipmapped | kMultisample,
  kRecords = kStructured | kAppend | kConsume,
  kHasElement = kConstants | kRecords | kTexels | kStream,
  kBindable = kConstants | kRecords | kRaw | kTexels | kSampler,
};

/// What a type is laid out for. Push constants are laid out as Storage.
enum class BufferUse : uint8_t { Constants, TextureBuffer, Storage, Raw, SizeOf };

struct ObjectInfo {
  std::string_view name;
  uint32_t traits;
  ResourceKind kind = ResourceKind::RawBuffer;

  bool is(uint32_t any) const { return (traits & any) != 0; }
  BufferUse use() const {
    if (is(kTextureBuffer)) return BufferUse::TextureBuffer;
    return is(kConstants) && !is(kPushed) ? BufferUse::Constants : BufferUse::Storage;
  }
  /// How many numbers locate a point in one layer.
  unsigned dimensions() const { return is(k3D | kCube) ? 3 : is(k2D | kMultisample) ? 2 : 1; }
  unsigned coordinates() const { return dimensions() + (is(kLayered) ? 1 : 0); }
};

std::span<const ObjectInfo> allObjects();
const ObjectInfo* findObject(std::string_view name);

}  // namespace wavelane::hlsl
