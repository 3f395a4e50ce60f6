// Arrays in the caller's memory as resources, so that a shader works on them in place.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/array.h"
#include "wavelane/kernel.h"

namespace wavelane::resolver {

/// What the caller knows of a C-contiguous array.
struct ArrayType {
  std::optional<io::Number> number;  ///< Nothing for records, and for numbers that no shader has.
  std::span<const size_t> shape;
  std::function<std::string()> name;  ///< Of its elements' type, for a message.
};

/// The texture, or typed buffer, that has the array's own numbers as its texels; three channels take the format of
/// four. Small integers are normalised unless `integers`. Throws InputError for any other array.
TextureShape textureShapeOf(const ArrayType& array, ResourceKind kind, bool integers);

/// How an array serves a shader's variable.
class Borrowing {
 public:
  /// Throws InputError if it cannot. The elements of a structured buffer are for the caller to check.
  Borrowing(const ArrayType& array, const ResourceInfo& variable);

  /// The memory must outlive the resource.
  Resource on(const Device& device, std::span<std::byte> memory, bool readOnly) const;

 private:
  Resource copyWithAlpha(const Device& device, std::span<const std::byte> memory) const;

  ResourceKind kind_;
  TextureShape shape_;  ///< Of an unknown format for an untyped buffer.
  /// With no bytes. Formats of three channels are few and cannot be written, so such an input is copied.
  std::optional<io::Array> threeChannels_;
};

/// The texels or elements that the variable sees in the resource. Nothing for a sampler.
std::optional<Size3> extentOf(const Resource& resource, const ResourceInfo& variable);

}  // namespace wavelane::resolver
