#pragma once

#include <map>

#include "runtime/backend/backend.h"
#include "runtime/gpu/queue/stream.h"

namespace wavelane::gpu {

struct BufferStorage final : runtime::Storage {
  /// Its contents are undefined.
  BufferStorage(Stream& stream, size_t bytes);
  /// An application's.
  BufferStorage(Stream& stream, VkBuffer buffer);

  Retiring<VkBuffer_T> handle;
  History history;
  bool hasAddress = false;
};

/// An image of ours holds plain integers, so that every format can be cleared exactly and stored to, and its views
/// give the bits their meaning. It is always in the general layout.
class ImageStorage final : public runtime::Storage {
 public:
  /// Its contents are undefined.
  ImageStorage(Stream& stream, const TextureShape& shape);
  /// An application's, which is of the shape's own format.
  ImageStorage(Stream& stream, const TextureShape& shape, VkImage image, bool mutableFormat);

  VkImageView view(const runtime::TextureRange& range, ResourceKind kind, VkFormat format, bool writable);

  Retiring<VkImage_T> handle;
  const TextureShape shape;
  /// What the image's own texels are. A shape that is compressed, or has texels of 12 bytes, is held decoded or
  /// padded. No shader can write those, so their true bytes stay on the host.
  const Format held;
  const bool ours;
  const bool mutableFormat;
  std::vector<std::vector<std::byte>> hostMips;
  History history;

 private:
  Stream& stream_;
  std::map<std::array<uint32_t, 7>, Retiring<VkImageView_T>> views_;
};

inline BufferStorage& storageOf(const runtime::BufferRange& range) {
  return static_cast<BufferStorage&>(*range.storage);
}
inline ImageStorage& storageOf(const runtime::TextureRange& range) {
  return static_cast<ImageStorage&>(*range.storage);
}

/// The format of unsigned integers with texels of that size.
Format bitsFormat(uint32_t bytes);
inline VkFormat vulkanFormat(Format format) { return static_cast<VkFormat>(formatInfo(format).vulkan); }
VkExtent3D extentOf(const TextureShape& shape);
VkImageSubresourceRange subresourcesOf(const runtime::TextureRange& range);

}  // namespace wavelane::gpu
