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

HostTexture::HostTexture(const TextureShape& shape)
    : shape_(shape), memory_(layOut(!formatInfo(shape.format).compressed())) {
  const FormatInfo& format = formatInfo(shape.format);
  if (!format.compressed()) return;
  TextureShape decoded = shape;
  decoded.format = format.decoded;
  decoded_ = std::make_unique<HostTexture>(decoded);
}

HostTexture::HostTexture(const TextureShape& shape, std::span<std::byte> borrowed) : shape_(shape), memory_(borrowed) {
  layOut(false);
}

size_t HostTexture::layOut(bool padded) {
  size_t offset = 0;
  for (uint32_t mip = 0; mip < shape_.mips; ++mip) {
    const auto [width, height, depth] = shape_.mipSize(mip);
    size_t rowPitch = shape_.rowBytes(mip);
    // Otherwise a column's texels all fall in a few sets of the cache.
    if (padded && rowPitch % 1024 == 0) rowPitch += kCacheLine;
    const size_t slicePitch = rowPitch * shape_.rowCount(mip);
    mips_[mip] = {width,
                  height,
                  depth,
                  static_cast<uint32_t>(offset),
                  static_cast<uint32_t>(rowPitch),
                  static_cast<uint32_t>(slicePitch)};
    offset = roundUp(offset + slicePitch * depth, kCacheLine);
  }
  if (offset <= host::kMaxResourceBytes) return offset;
  if (padded) return layOut(false);
  throw InputError(fmt::format("a texture of {} bytes is past the limit of {}", offset, host::kMaxResourceBytes));
}

std::byte* HostTexture::row(const TextureRange& range, size_t index) const {
  const host::Mip& mip = mips_[range.firstMip];
  return memory_.data() + mip.offset + size_t{range.firstLayer} * mip.slicePitch + index * mip.rowPitch;
}

void HostTexture::refresh() {
  if (!stale_) return;
  for (uint32_t mip = 0; mip < shape_.mips; ++mip) {
    const TextureRange range{.firstMip = mip};
    const Size3 size = shape_.mipSize(mip);
    std::vector<std::byte> texels(decoded_->shape_.mipBytes(mip));
    decompress(shape_.format, size, {row(range, 0), shape_.mipBytes(mip)}, texels);
    const size_t rowBytes = decoded_->shape_.rowBytes(mip);
    for (size_t y = 0; y < size_t{size[1]} * size[2]; ++y) {
      std::memcpy(decoded_->row(range, y), &texels[y * rowBytes], rowBytes);
    }
  }
  stale_ = false;
}

host::Descriptor HostTexture::describe(const TextureRange& range) const {
  if (decoded_) return decoded_->describe(range);
  host::Descriptor descriptor{.data = row(range, 0), .mipCount = range.shape.mips, .borrowed = memory_.borrowed()};
  for (uint32_t index = 0; index < range.shape.mips; ++index) {
    TextureRange level = range;
    level.firstMip += index;
    host::Mip& mip = descriptor.mips[index];
    mip = mips_[level.firstMip];
    mip.offset = static_cast<uint32_t>(row(level, 0) - descriptor.data);
    mip.depth = range.shape.mipSize(index)[2];
  }
  return descriptor;
}

}  // namespace wavelane::runtime
