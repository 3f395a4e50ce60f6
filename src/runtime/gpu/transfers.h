// Moves data to, from and within the GPU. The methods are those of runtime::Backend.
#pragma once

#include "back/workers/workers.h"
#include "runtime/gpu/storage.h"

namespace wavelane::gpu {

using runtime::BufferRange;
using runtime::TextureRange;

void copyBuffer(Stream& stream, const BufferRange& from, const BufferRange& to);
void fillBuffer(Stream& stream, const BufferRange& range, uint32_t word);
std::unique_ptr<BufferStorage> zeroedBuffer(Stream& stream, size_t bytes);
std::unique_ptr<BufferStorage> bufferHolding(Stream& stream, std::span<const std::byte> contents);

class Transfers {
 public:
  Transfers(Stream& stream, unsigned threads) : stream_(stream), api_(stream.context().api), workers_(threads) {}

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
    uint64_t batch = 0;  ///< The last to use it.
  };

  Chunks chunksOf(const BufferRange& range, bool up) const;
  Chunks chunksOf(const TextureRange& range, bool up) const;
  /// One core cannot copy memory as fast as the bus carries it.
  void copyOnAllCores(std::byte* to, const std::byte* from, size_t bytes);
  void upload(const Chunks& chunks, History& history, const std::byte* from);
  void download(const Chunks& chunks, History& history, std::byte* to);
  /// Once the GPU has done with it.
  Slot& slotFor(size_t chunk);
  void send(const Chunk& chunk, Slot& slot, bool toHost);

  Stream& stream_;
  const Api& api_;
  std::array<Slot, 4> slots_;  ///< The host copies through one while the GPU has the others.
  Workers workers_;
};

}  // namespace wavelane::gpu
