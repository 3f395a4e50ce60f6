#include "runtime/gpu/transfers.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "support/rounding.h"
#include "wavelane/texels.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace wavelane::gpu {
namespace {

constexpr size_t kChunkBytes = size_t{8} << 20;
constexpr size_t kBytesForThread = size_t{256} << 10;
constexpr VkImageLayout kGeneral = VK_IMAGE_LAYOUT_GENERAL;

/// Lines that stay in a core's cache are slow for the GPU to fetch.
void copyPastCache(std::byte* to, const std::byte* from, size_t bytes) {
  size_t done = 0;
#ifdef __SSE2__
  for (; reinterpret_cast<uintptr_t>(to) % 16 == 0 && done + 16 <= bytes; done += 16) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

/// The range's bytes in the host's copy.
std::span<std::byte> hostBytes(const TextureRange& range) {
  const size_t bytes = range.shape.mipBytes(0);
  return std::span(storageOf(range).hostMips[range.firstMip])
      .subspan(bytes / range.shape.layers() * range.firstLayer, bytes);
}

/// Texels as the image holds them, where that is not as they are.
std::vector<std::byte> heldTexels(const TextureRange& range, std::span<const std::byte> bytes) {
  const FormatInfo& format = formatInfo(range.shape.format);
  const FormatInfo& held = formatInfo(storageOf(range).held);
  std::vector<std::byte> texels(held.byteCount(range.shape.size));
  if (format.compressed()) {
    decompress(format.format, range.shape.size, bytes, texels);
    return texels;
  }
  for (size_t i = 0; i < bytes.size() / format.bytes; ++i) {
    std::memcpy(&texels[i * held.bytes], &bytes[i * format.bytes], format.bytes);
  }
  return texels;
}

VkImageSubresourceLayers layersOf(const TextureRange& range) {
  return {VK_IMAGE_ASPECT_COLOR_BIT, range.firstMip, range.firstLayer, range.shape.layers()};
}

}  // namespace

void copyBuffer(Stream& stream, const BufferRange& from, const BufferRange& to) {
  const Batch& batch = stream.prepare({{&storageOf(from).history}, {&storageOf(to).history, true}});
  const VkBufferCopy region{from.offset, to.offset, from.size};
  stream.context().api.CmdCopyBuffer(batch.commands(), storageOf(from).handle.get(), storageOf(to).handle.get(), 1,
                                     &region);
}

void fillBuffer(Stream& stream, const BufferRange& range, uint32_t word) {
  const Batch& batch = stream.prepare({{&storageOf(range).history, true}});
  stream.context().api.CmdFillBuffer(batch.commands(), storageOf(range).handle.get(), range.offset, range.size, word);
}

std::unique_ptr<BufferStorage> zeroedBuffer(Stream& stream, size_t bytes) {
  auto buffer = std::make_unique<BufferStorage>(stream, bytes);
  if (bytes != 0) stream.onOwnQueue([&] { fillBuffer(stream, {buffer.get(), 0, roundUp(bytes, 4)}, 0); });
  return buffer;
}

std::unique_ptr<BufferStorage> bufferHolding(Stream& stream, std::span<const std::byte> contents) {
  auto buffer = std::make_unique<BufferStorage>(stream, contents.size());
  stream.onOwnQueue([&] {
    Batch& batch = stream.prepare({{&buffer->history, true}});
    const Slice staging = batch.transient(contents.size());
    std::ranges::copy(contents, staging.mapped);
    const VkBufferCopy region{staging.offset, 0, contents.size()};
    stream.context().api.CmdCopyBuffer(batch.commands(), staging.buffer, buffer->handle.get(), 1, &region);
  });
  return buffer;
}

Transfers::Chunks Transfers::chunksOf(const BufferRange& range, bool up) const {
  Chunks chunks;
  VkBuffer buffer = storageOf(range).handle.get();
  for (size_t offset = 0; offset < range.size; offset += kChunkBytes) {
    const size_t bytes = std::min(kChunkBytes, range.size - offset);
    const auto record = [=, this, at = range.offset + offset](VkCommandBuffer commands, const Slice& staging) {
      const VkBufferCopy region{up ? staging.offset : at, up ? at : staging.offset, bytes};
      api_.CmdCopyBuffer(commands, up ? staging.buffer : buffer, up ? buffer : staging.buffer, 1, &region);
    };
    chunks.push_back({offset, bytes, record});
  }
  return chunks;
}

/// Each is some whole slices, or some rows of one.
Transfers::Chunks Transfers::chunksOf(const TextureRange& range, bool up) const {
  const FormatInfo& format = formatInfo(storageOf(range).held);
  const auto [width, height, slices] = range.shape.size;
  const size_t rowBytes = format.rowBytes(width);
  const size_t sliceBytes = rowBytes * format.rowCount(height);
  const auto rowStep =
      static_cast<uint32_t>(std::min(kChunkBytes / rowBytes, format.rowCount(height)) * format.blockHeight);
  const auto sliceStep = static_cast<uint32_t>(std::max<size_t>(kChunkBytes / sliceBytes, 1));
  VkImage image = storageOf(range).handle.get();

  Chunks chunks;
  for (uint32_t z = 0; z < slices; z += sliceStep) {
    for (uint32_t y = 0; y < height; y += rowStep) {
      const Size3 size = {width, std::min(rowStep, height - y), std::min(sliceStep, slices - z)};
      VkBufferImageCopy part{.imageSubresource = layersOf(range),
                             .imageOffset = {0, static_cast<int32_t>(y), 0},
                             .imageExtent = {size[0], size[1], 1}};
      if (range.shape.dimensions == 3) {
        part.imageOffset.z = static_cast<int32_t>(z);
        part.imageExtent.depth = size[2];
      } else {
        part.imageSubresource.baseArrayLayer += z;
        part.imageSubresource.layerCount = size[2];
      }
      auto record = [=, this](VkCommandBuffer commands, const Slice& staging) mutable {
        part.bufferOffset = staging.offset;
        if (up) return api_.CmdCopyBufferToImage(commands, staging.buffer, image, kGeneral, 1, &part);
        api_.CmdCopyImageToBuffer(commands, image, kGeneral, staging.buffer, 1, &part);
      };
      chunks.push_back({z * sliceBytes + format.rowCount(y) * rowBytes, format.byteCount(size), record});
    }
  }
  return chunks;
}

Transfers::Slot& Transfers::slotFor(size_t chunk) {
  Slot& slot = slots_[chunk % slots_.size()];
  if (!slot.buffer.handle) slot.buffer = stream_.allocator().createBuffer(kChunkBytes, Placement::Staging);
  stream_.waitFor(slot.batch);
  return slot;
}

/// The chunks of a transfer need no barriers between them.
void Transfers::send(const Chunk& chunk, Slot& slot, bool toHost) {
  VkCommandBuffer commands = stream_.prepare({}).commands();
  chunk.record(commands, {slot.buffer.handle.get()});
  if (toHost) {
    const VkMemoryBarrier seen{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    api_.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &seen, 0,
                            nullptr, 0, nullptr);
  }
  slot.batch = stream_.batchNumber();
  stream_.submit();
}

void Transfers::copyOnAllCores(std::byte* to, const std::byte* from, size_t bytes) {
  if (bytes <= 4 * kBytesForThread) {
    std::memcpy(to, from, bytes);
    return;
  }
  std::atomic<size_t> next = 0;
  const auto takePart = [&] { return next.fetch_add(kBytesForThread, std::memory_order_relaxed); };
  workers_.share(std::min<size_t>(workers_.count(), divideUp(bytes, kBytesForThread)), [&](unsigned) {
    for (size_t at = takePart(); at < bytes; at = takePart())
      copyPastCache(to + at, from + at, std::min(kBytesForThread, bytes - at));
  });
}

void Transfers::upload(const Chunks& chunks, History& history, const std::byte* from) {
  Batch& batch = stream_.prepare({{&history, true}});
  // An application's command buffer runs too late for the staging buffers to take turns.
  if (stream_.lending() || (chunks.size() == 1 && chunks[0].bytes <= Batch::kPageBytes)) {
    for (const Chunk& chunk : chunks) {
      const Slice slice = batch.transient(chunk.bytes);
      copyOnAllCores(slice.mapped, from + chunk.offset, chunk.bytes);
      chunk.record(batch.commands(), slice);
    }
    return;
  }
  for (size_t i = 0; i < chunks.size(); ++i) {
    Slot& slot = slotFor(i);
    copyOnAllCores(slot.buffer.mapped, from + chunks[i].offset, chunks[i].bytes);
    send(chunks[i], slot, false);
  }
}

void Transfers::download(const Chunks& chunks, History& history, std::byte* to) {
  stream_.requireOwnCommands("read a resource");
  stream_.prepare({Use{&history}});
  size_t sent = 0;
  for (size_t i = 0; i < chunks.size(); ++i) {
    // The GPU fills every staging buffer that is free, while the host empties the oldest.
    for (; sent < std::min(i + slots_.size(), chunks.size()); ++sent) send(chunks[sent], slotFor(sent), true);
    copyOnAllCores(to + chunks[i].offset, slotFor(i).buffer.mapped, chunks[i].bytes);
  }
}

void Transfers::write(const BufferRange& to, const std::byte* from) {
  upload(chunksOf(to, true), storageOf(to).history, from);
}

void Transfers::read(const BufferRange& from, std::byte* to) {
  download(chunksOf(from, false), storageOf(from).history, to);
}

void Transfers::write(const TextureRange& to, const std::byte* from) {
  ImageStorage& image = storageOf(to);
  if (image.hostMips.empty()) return upload(chunksOf(to, true), image.history, from);
  const std::span<std::byte> bytes = hostBytes(to);
  std::memcpy(bytes.data(), from, bytes.size());
  upload(chunksOf(to, true), image.history, heldTexels(to, bytes).data());
}

void Transfers::read(const TextureRange& from, std::byte* to) {
  ImageStorage& image = storageOf(from);
  if (image.hostMips.empty()) return download(chunksOf(from, false), image.history, to);
  std::ranges::copy(hostBytes(from), to);
}

void Transfers::copy(const TextureRange& from, const TextureRange& to) {
  ImageStorage& source = storageOf(from);
  ImageStorage& target = storageOf(to);
  if (!source.hostMips.empty() || !target.hostMips.empty()) {
    std::vector<std::byte> bytes(from.shape.mipBytes(0));
    read(from, bytes.data());
    return write(to, bytes.data());
  }
  const VkImageCopy region{layersOf(from), {}, layersOf(to), {}, extentOf(from.shape)};
  api_.CmdCopyImage(stream_.prepare({{&source.history}, {&target.history, true}}).commands(), source.handle.get(),
                    kGeneral, target.handle.get(), kGeneral, 1, &region);
}

void Transfers::fill(const TextureRange& range, std::span<const std::byte> texel) {
  ImageStorage& image = storageOf(range);
  if (!image.hostMips.empty() || formatInfo(image.held).compressed()) {
    std::vector<std::byte> bytes(range.shape.mipBytes(0));
    for (size_t at = 0; at < bytes.size(); at += texel.size()) std::ranges::copy(texel, &bytes[at]);
    return write(range, bytes.data());
  }
  std::array<double, 4> channels{};
  decodeTexels(image.held, texel, channels);
  VkClearColorValue colour{};
  for (size_t i = 0; i < 4; ++i) {
    if (formatInfo(image.held).integer()) {
      colour.uint32[i] = static_cast<uint32_t>(static_cast<int64_t>(channels[i]));
    } else {
      colour.float32[i] = static_cast<float>(channels[i]);
    }
  }
  const VkImageSubresourceRange part = subresourcesOf(range);
  api_.CmdClearColorImage(stream_.prepare({{&image.history, true}}).commands(), image.handle.get(), kGeneral, &colour,
                          1, &part);
}

}  // namespace wavelane::gpu
