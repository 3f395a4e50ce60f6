// Moves data to, from and within the GPU. The methods are those of runtime::Backend.
#pragma once

#include <mutex>

#include "runtime/gpu/storage.h"

namespace wavelane::gpu {

using runtime::BufferRange;
using runtime::TextureRange;

void copyBuffer(Stream& stream, const BufferRange& from, const BufferRange& to);
void fillBuffer(Stream& stream, const BufferRange& range, uint32_t word);

class Transfers {
 public:
  explicit Transfers(Stream& stream) : stream_(stream), api_(stream.context().api) {}

  void write(const BufferRange& to, const std::byte* from);
  void read(const BufferRange& from, std::byte* to);

  void write(const TextureRange& to, const std::byte* from);
  void read(const TextureRange& from, std::byte* to);
  void copy(const TextureRange& from, const TextureRange& to);
  void fill(const TextureRange& range, std::span<const std::byte> texel);

 private:
  /// A part of a transfer that fits one staging buffer.
  struct Chunk {
    size_t offset;  ///< In the host's memory.
    size_t bytes;
    std::function<void(VkCommandBuffer, const Slice& staging)> record;
  };
  using Chunks = std::vector<Chunk>;
  struct Slot {
    RawBuffer buffer;
    std::shared_ptr<const Batch> user;
  };
  /// One thread's staging. It copies through one slot while the GPU has the other.
  using Lane = std::array<Slot, 2>;

  Chunks chunksOf(const BufferRange& range, bool up) const;
  Chunks chunksOf(const TextureRange& range, bool up) const;
  void upload(const Chunks& chunks, History& history, const std::byte* from);
  void download(const Chunks& chunks, History& history, std::byte* to);
  /// Shares the chunks among threads: one cannot copy memory as fast as the bus carries it.
  void inLanes(size_t chunks, const std::function<void(Lane&, size_t first, size_t step)>& work);
  void send(const Chunk& chunk, Slot& slot, Use use);
  void await(Slot& slot) const;

  Stream& stream_;
  const Api& api_;
  std::vector<Lane> lanes_;
  std::mutex streamMutex_;
};

}  // namespace wavelane::gpu
