// Resources in host memory.
#pragma once

#include <memory>
#include <span>

#include "back/host.h"
#include "runtime/backend/backend.h"

namespace wavelane::runtime {

/// A buffer: zeroed memory of its own that starts a cache line, or the caller's.
class HostMemory : public Storage {
 public:
  explicit HostMemory(size_t bytes);
  explicit HostMemory(std::span<std::byte> borrowed) : data_(borrowed.data()) {}
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  ~HostMemory() override;

  std::byte* data() const { return data_; }
  bool borrowed() const { return block_ == nullptr; }

 private:
  std::byte* data_ = nullptr;
  void* block_ = nullptr;
  size_t mappedBytes_ = 0;  ///< 0 for a block from the heap.
};

inline std::byte* addressOf(const BufferRange& range) {
  return static_cast<HostMemory*>(range.storage)->data() + range.offset;
}

class HostTexture : public Storage {
 public:
  explicit HostTexture(const TextureShape& shape);
  HostTexture(const TextureShape& shape, std::span<std::byte> borrowed);

  /// Row `index` of a range of one mip, counting through its layers.
  std::byte* row(const TextureRange& range, size_t index) const;

  /// Shaders see a compressed texture through a decoded copy. Call changed() after writing, and refresh() before a
  /// dispatch.
  bool compressed() const { return decoded_ != nullptr; }
  void changed() { stale_ = true; }
  void refresh();
  host::Descriptor describe(const TextureRange& range) const;

 private:
  /// Returns the size of all the mips.
  size_t layOut(bool padded);

  TextureShape shape_;
  std::array<host::Mip, host::kMaxMips> mips_;
  HostMemory memory_;
  std::unique_ptr<HostTexture> decoded_;
  bool stale_ = true;
};

inline HostTexture& textureOf(const TextureRange& range) { return *static_cast<HostTexture*>(range.storage); }

}  // namespace wavelane::runtime
