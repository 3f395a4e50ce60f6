// Resources in host memory.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "back/host.h"
#include "runtime/backend/backend.h"
#include "texel/surface.h"

namespace wavelane::runtime {

class AddressTable;

/// A buffer: zeroed memory of its own that starts a cache line, or the caller's.
class HostMemory : public Storage {
 public:
  explicit HostMemory(size_t bytes);
  explicit HostMemory(std::span<std::byte> borrowed) : data_(borrowed.data()), size_(borrowed.size()) {}
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  ~HostMemory() override;

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  bool borrowed() const { return block_ == nullptr; }

 private:
  friend AddressTable;

  std::byte* data_ = nullptr;
  size_t size_ = 0;
  std::shared_ptr<void> block_;    ///< Shared with the dispatches that may reach it by address.
  AddressTable* table_ = nullptr;  ///< Null until it has an address.
  uint64_t address_ = 0;
};

inline std::byte* addressOf(const BufferRange& range) {
  return static_cast<HostMemory*>(range.storage)->data() + range.offset;
}

/// Where a texture's texels lie: mip after mip, in each of which the layers or slices follow one another. A compressed
/// format's rows are rows of blocks, and have no gaps between them.
struct TextureLayout {
  enum class Rows : uint8_t { Tight, Padded };

  /// Throws an InputError if the texture is past the limit on a resource's size.
  static TextureLayout of(const TextureShape& shape, Rows rows);

  /// One mip of a texture whose memory starts at `data`.
  texel::Surface surface(Format format, uint32_t mip, std::byte* data) const;

  std::array<host::Mip, host::kMaxMips> mips;
  size_t bytes = 0;
};

class HostTexture : public Storage {
 public:
  explicit HostTexture(const TextureShape& shape);
  /// In the caller's memory.
  HostTexture(const TextureShape& shape, const TextureLayout& layout, std::byte* borrowed);
  /// In a buffer's memory, which must outlive it. That may be written in any way between dispatches.
  HostTexture(const TextureShape& shape, const TextureLayout& layout, const BufferRange& buffer);

  const TextureShape& shape() const { return shape_; }
  texel::Surface mip(uint32_t index) const { return layout_.surface(shape_.format, index, memory_.data()); }

  /// Whether shaders see a copy that is made from other bytes, as they see a compressed texture through a decoded one.
  /// Call changed() after writing, and refresh() before a dispatch.
  virtual bool isDerived() const { return decoded_ != nullptr; }
  void changed() { stale_ = true; }
  virtual void refresh();
  host::Descriptor describe(const TextureRange& range) const;

 private:
  TextureShape shape_;
  TextureLayout layout_;
  HostMemory memory_;
  bool isCallers_ = false;
  std::unique_ptr<HostTexture> decoded_;
  bool stale_ = true;
  /// Nobody reports a write to borrowed memory, so this keeps each mip's blocks as they were when it was decoded.
  std::vector<texel::KnownTexels> decodedBlocks_;
};

inline HostTexture& textureOf(const TextureRange& range) { return *static_cast<HostTexture*>(range.storage); }

/// The first mip of the range.
texel::Surface surfaceOf(const TextureRange& range);

}  // namespace wavelane::runtime
