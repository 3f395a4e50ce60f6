#include "runtime/host/memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "runtime/host/address_table.h"
#include "support/rounding.h"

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

texel::Surface TextureLayout::surface(Format format, uint32_t mip, std::byte* data) const {
  const host::Mip& level = mips[mip];
  return {format, {level.width, level.height, level.depth}, data + level.offset, level.rowPitch, level.slicePitch};
}

HostTexture::HostTexture(const TextureShape& shape)
    : shape_(shape),
      layout_(TextureLayout::of(shape, TextureLayout::Rows::Padded)),
      memory_(layout_.bytes),
      decoded_(decodedCopyOf(shape)) {}

HostTexture::HostTexture(const TextureShape& shape, const TextureLayout& layout, std::byte* borrowed)
    : shape_(shape),
      layout_(layout),
      memory_(std::span(borrowed, layout.bytes)),
      isCallers_(true),
      decoded_(decodedCopyOf(shape)) {}

HostTexture::HostTexture(const TextureShape& shape, const TextureLayout& layout, const BufferRange& buffer)
    : HostTexture(shape, layout, addressOf(buffer)) {
  isCallers_ = static_cast<const HostMemory*>(buffer.storage)->borrowed();
}

void HostTexture::refresh() {
  decodedBlocks_.resize(shape_.mips);
  for (uint32_t index = 0; index < shape_.mips; ++index) {
    const bool hasChanged = memory_.borrowed() ? decodedBlocks_[index].update(mip(index)) : stale_;
    if (hasChanged) texel::decompress(mip(index), decoded_->mip(index));
  }
  stale_ = false;
}

host::Descriptor HostTexture::describe(const TextureRange& range) const {
  if (decoded_) return decoded_->describe(range);
  const auto startOf = [&](uint32_t index) { return mip(range.firstMip + index).row(0, range.firstLayer); };
  host::Descriptor descriptor{.data = startOf(0), .mipCount = range.shape.mips, .borrowed = isCallers_};
  for (uint32_t index = 0; index < range.shape.mips; ++index) {
    host::Mip& level = descriptor.mips[index];
    level = layout_.mips[range.firstMip + index];
    level.offset = static_cast<uint32_t>(startOf(index) - descriptor.data);
    level.depth = range.shape.mipSize(index)[2];
  }
  return descriptor;
}

texel::Surface surfaceOf(const TextureRange& range) {
  return textureOf(range).mip(range.firstMip).part({0, 0, range.firstLayer}, range.shape.size);
}

}  // namespace wavelane::runtime
