// Resources in host memory.
#pragma once

#include <memory>
#include <span>

#include "back/host.h"
#include "runtime/backend/backend.h"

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
