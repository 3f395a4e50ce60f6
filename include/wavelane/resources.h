// Buffers and textures. Each object is a view, and a copy of it is the same view of the same memory. Whether it is
// read-only or read-write (an SRV or a UAV) follows from the shader variable that it is bound to.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "wavelane/device.h"
#include "wavelane/format.h"
#include "wavelane/reflection.h"

namespace wavelane {

namespace runtime {
struct View;
}

class WAVELANE_API Buffer {
 public:
  /// Zeroed. A stride other than 0 must match the element of any structured buffer that it is bound to.
  Buffer(const Device& device, size_t bytes, uint32_t stride = 0);
  /// A copy of the values.
  template <std::ranges::contiguous_range Range>
  Buffer(const Device& device, const Range& values)
      : Buffer(device, std::span(values).size_bytes(), strideOf<Range>()) {
    write(values);
  }
  explicit Buffer(std::shared_ptr<runtime::View> view) : view_(std::move(view)) {}

  /// The caller's memory, which must outlive every use of the buffer. `cpu` and `check` work in it directly; a GPU
  /// copies it before each dispatch, and back afterwards.
  static Buffer wrap(const Device& device, std::span<std::byte> memory, uint32_t stride = 0);
  /// The same for memory that nothing may write.
  static Buffer wrap(const Device& device, std::span<const std::byte> memory, uint32_t stride = 0);

  size_t size() const;
  uint32_t stride() const;
  /// Unknown but for a view that as() made.
  Format format() const;

  /// Where a shader finds the view's first byte: `vk::RawBufferLoad`'s address, or a GLSL `buffer_reference`. From now
  /// on any kernel of the device may reach all of the buffer's memory, until its last view dies. A wrapped buffer has
  /// none.
  uint64_t address() const;

  /// A view of some of the bytes, with a counter of its own.
  Buffer range(size_t offset, size_t bytes) const;
  /// A view for a `Buffer<T>` or `RWBuffer<T>`. Without one, the elements are stored as T is.
  Buffer as(Format format) const;

  void writeBytes(std::span<const std::byte> bytes, size_t offset = 0) const;
  void readBytes(std::span<std::byte> bytes, size_t offset = 0) const;
  template <std::ranges::contiguous_range Range>
  void write(const Range& values) const {
    writeBytes(std::as_bytes(std::span(values)));
  }
  template <class T>
  std::vector<T> read() const {
    std::vector<T> values(size() / sizeof(T));
    readBytes(std::as_writable_bytes(std::span(values)));
    return values;
  }

  /// Sets every 32-bit word.
  void clear(uint32_t word = 0) const;
  /// The two are of one size and do not overlap.
  void copyFrom(const Buffer& source) const;

  /// The append, consume or increment counter. It starts at 0 and keeps its value between dispatches.
  uint32_t counter() const;
  void setCounter(uint32_t value) const;
  void copyCounterTo(const Buffer& target, size_t offset = 0) const;

  const std::shared_ptr<runtime::View>& view() const { return view_; }

 private:
  /// Plain numbers may be the scalars of any element.
  template <class Range, class T = std::ranges::range_value_t<Range>>
  static constexpr uint32_t strideOf() {
    return std::is_class_v<T> ? sizeof(T) : 0;
  }

  std::shared_ptr<runtime::View> view_;
};

struct TextureShape {
  static constexpr uint32_t kAllMips = 0;

  Format format = Format::Unknown;
  /// Width, height, and layers (six for each cube) or a 3D texture's depth.
  Size3 size = {1, 1, 1};
  uint32_t mips = 1;
  uint32_t dimensions = 2;  ///< 1, 2 or 3

  bool operator==(const TextureShape&) const = default;
  /// The most general kind that it can be bound as.
  ResourceKind kind() const {
    using enum ResourceKind;
    return dimensions == 1 ? Texture1DArray : dimensions == 2 ? Texture2DArray : Texture3D;
  }
  uint32_t layers() const { return dimensions == 3 ? 1 : size[2]; }
  Size3 mipSize(uint32_t mip) const { return wavelane::mipSize(kind(), size, mip); }
  /// Of one tightly packed row of texels, or of compressed blocks.
  size_t rowBytes(uint32_t mip) const { return formatInfo(format).rowBytes(mipSize(mip)[0]); }
  uint32_t rowCount(uint32_t mip) const { return formatInfo(format).rowCount(mipSize(mip)[1]); }
  size_t mipBytes(uint32_t mip) const { return formatInfo(format).byteCount(mipSize(mip)); }
};

constexpr uint32_t dimensionsOf(ResourceKind kind) {
  using enum ResourceKind;
  if (kind == Texture3D) return 3;
  return kind == Texture2D || kind == Texture2DArray || kind == TextureCube || kind == TextureCubeArray ? 2 : 1;
}

class WAVELANE_API Texture {
 public:
  /// Zeroed.
  Texture(const Device& device, const TextureShape& shape);
  explicit Texture(std::shared_ptr<runtime::View> view) : view_(std::move(view)) {}

  /// As Buffer::wrap, for one tightly packed mip.
  static Texture wrap(const Device& device, const TextureShape& shape, std::span<std::byte> memory);
  static Texture wrap(const Device& device, const TextureShape& shape, std::span<const std::byte> memory);

  /// Of this view: its first mip is mip 0.
  const TextureShape& shape() const;

  Texture mips(uint32_t first, uint32_t count = 1) const;
  Texture layers(uint32_t first, uint32_t count = 1) const;
  /// The same bits in another format whose texels are of the same size.
  Texture as(Format format) const;
  /// A view for shaders to read, whose channels are picked from the format's.
  Texture swizzled(const Swizzle& swizzle) const;

  /// One whole mip, tightly packed, layer after layer.
  void writeBytes(std::span<const std::byte> bytes, uint32_t mip = 0) const;
  void readBytes(std::span<std::byte> bytes, uint32_t mip = 0) const;
  template <std::ranges::contiguous_range Range>
  void write(const Range& values, uint32_t mip = 0) const {
    writeBytes(std::as_bytes(std::span(values)), mip);
  }
  template <class T>
  std::vector<T> read(uint32_t mip = 0) const {
    std::vector<T> values(shape().mipBytes(mip) / sizeof(T));
    readBytes(std::as_writable_bytes(std::span(values)), mip);
    return values;
  }

  /// Converts the value as a shader's store would.
  void clear(const std::array<double, 4>& value = {}) const;
  /// Copies the bits of every mip. The two have one shape and one size of texel, and do not overlap.
  void copyFrom(const Texture& source) const;
  /// Fills each mip after the first with the average of the texels that it covers in the one before.
  void generateMips() const;

  const std::shared_ptr<runtime::View>& view() const { return view_; }

 private:
  std::shared_ptr<runtime::View> view_;
};

}  // namespace wavelane
