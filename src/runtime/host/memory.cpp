#include "runtime/host/memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "runtime/host/address_table.h"
#include "support/rounding.h"
#include "wavelane/texels.h"

namespace wavelane::runtime {
namespace {

using host::kCacheLine;
constexpr size_t kLeastMapped = size_t{256} << 10;
constexpr size_t kHugePage = size_t{2} << 20;

/// Shaders walk several resources in step. If all started a page, the same element of each would compete for one
/// set of the cache, and loads would wait on unrelated stores.
size_t nextStagger() {
  static std::atomic<size_t> count = 0;
  constexpr size_t kLinesInPage = 64;
  constexpr size_t kStep = 5;  // Odd, so that every line has its turn.
  return count++ * kStep % kLinesInPage * kCacheLine;
}

/// Null for a format that is not compressed.
std::unique_ptr<HostTexture> decodedCopyOf(TextureShape shape) {
  const FormatInfo& format = formatInfo(shape.format);
  if (!format.compressed()) return nullptr;
  shape.format = format.decoded;
  return std::make_unique<HostTexture>(shape);
}

}  // namespace

HostMemory::HostMemory(size_t bytes) : size_(bytes) {
  if (bytes < kLeastMapped) {
    const size_t rounded = roundUp(bytes + 1, kCacheLine);
    if (void* block = std::aligned_alloc(kCacheLine, rounded)) {
      block_ = {block, [](void* start) { std::free(start); }};
      data_ = static_cast<std::byte*>(std::memset(block, 0, rounded));
    }
  } else if (bytes <= PTRDIFF_MAX) {
    const size_t stagger = nextStagger();
    const size_t alignment = bytes >= kHugePage ? kHugePage : 1;
    const size_t mappedBytes = bytes + stagger + alignment;
    void* block = mmap(nullptr, mappedBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block != MAP_FAILED) {
      block_ = {block, [mappedBytes](void* start) { munmap(start, mappedBytes); }};
      const auto start = reinterpret_cast<uintptr_t>(block);
      data_ = static_cast<std::byte*>(block) + (roundUp(start, alignment) - start) + stagger;
      madvise(block, mappedBytes, MADV_HUGEPAGE);
    }
  }
  if (data_ == nullptr) throw DeviceError(fmt::format("out of memory for a resource of {} bytes", bytes));
}

HostMemory::~HostMemory() {
  if (table_ != nullptr) table_->remove(address_);
}

TextureLayout TextureLayout::of(const TextureShape& shape, Rows rows) {
  const bool padded = rows == Rows::Padded && !formatInfo(shape.format).compressed();
  TextureLayout layout;
  for (uint32_t mip = 0; mip < shape.mips; ++mip) {
    const auto [width, height, depth] = shape.mipSize(mip);
    size_t rowPitch = shape.rowBytes(mip);
    // Otherwise a column's texels all fall in a few sets of the cache.
    if (padded && rowPitch % 1024 == 0) rowPitch += kCacheLine;
    const size_t slicePitch = rowPitch * shape.rowCount(mip);
    layout.mips[mip] = {width,
                        height,
                        depth,
                        static_cast<uint32_t>(layout.bytes),
                        static_cast<uint32_t>(rowPitch),
                        static_cast<uint32_t>(slicePitch)};
    layout.bytes = roundUp(layout.bytes + slicePitch * depth, kCacheLine);
  }
  if (layout.bytes <= host::kMaxResourceBytes) return layout;
  if (padded) return of(shape, Rows::Tight);
  throw InputError(fmt::format("a texture of {} bytes is past the limit of {}", layout.bytes, host::kMaxResourceBytes));
}

HostTexture::HostTexture(const TextureShape& shape)
    : shape_(shape),
      layout_(TextureLayout::of(shape, TextureLayout::Rows::Padded)),
      memory_(layout_.bytes),
      decoded_(decodedCopyOf(shape)) {}

HostTexture::HostTexture(const TextureShape& shape, const TextureLayout& layout, std::byte* borrowed)
    : shape_(shape), layout_(layout), memory_(std::span(borrowed, layout.bytes)), decoded_(decodedCopyOf(shape)) {}

std::byte* HostTexture::row(const TextureRange& range, size_t index) const {
  const host::Mip& mip = layout_.mips[range.firstMip];
  return memory_.data() + mip.offset + size_t{range.firstLayer} * mip.slicePitch + index * mip.rowPitch;
}

void HostTexture::refresh() {
  if (!stale_ && !memory_.borrowed()) return;
  size_t number = 0;
  for (uint32_t mip = 0; mip < shape_.mips; ++mip) {
    for (uint32_t slice = 0; slice < layout_.mips[mip].depth; ++slice, ++number) {
      const std::span blocks(row({.firstMip = mip, .firstLayer = slice}, 0), layout_.mips[mip].slicePitch);
      if (!memory_.borrowed()) {
        decode(mip, slice, blocks);
        continue;
      }
      if (number == decodedBlocks_.size()) decodedBlocks_.emplace_back();
      std::vector<std::byte>& known = decodedBlocks_[number];
      if (!known.empty() && std::memcmp(known.data(), blocks.data(), blocks.size()) == 0) continue;
      decode(mip, slice, blocks);
      known.assign(blocks.begin(), blocks.end());
    }
  }
  stale_ = false;
}

void HostTexture::decode(uint32_t mip, uint32_t slice, std::span<const std::byte> blocks) {
  const Size3 size = {layout_.mips[mip].width, layout_.mips[mip].height, 1};
  const size_t rowBytes = decoded_->shape_.rowBytes(mip);
  std::vector<std::byte> texels(rowBytes * size[1]);
  decompress(shape_.format, size, blocks, texels);
  for (size_t y = 0; y < size[1]; ++y)
    std::memcpy(decoded_->row({.firstMip = mip, .firstLayer = slice}, y), &texels[y * rowBytes], rowBytes);
}

host::Descriptor HostTexture::describe(const TextureRange& range) const {
  if (decoded_) return decoded_->describe(range);
  host::Descriptor descriptor{.data = row(range, 0), .mipCount = range.shape.mips, .borrowed = memory_.borrowed()};
  for (uint32_t index = 0; index < range.shape.mips; ++index) {
    TextureRange level = range;
    level.firstMip += index;
    host::Mip& mip = descriptor.mips[index];
    mip = layout_.mips[level.firstMip];
    mip.offset = static_cast<uint32_t>(row(level, 0) - descriptor.data);
    mip.depth = range.shape.mipSize(index)[2];
  }
  return descriptor;
}

}  // namespace wavelane::runtime
