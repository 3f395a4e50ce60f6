#include "runtime/state.h"

namespace wavelane::runtime {
namespace {

bool intersect(size_t first, size_t count, size_t otherFirst, size_t otherCount) {
  return std::max(first, otherFirst) < std::min(first + count, otherFirst + otherCount);
}

/// The part of the caller's memory that a view covers.
std::span<std::byte> wrappedPart(const View& view) {
  const std::span<std::byte> whole = view.allocation->wrapped;
  if (whole.empty()) return {};
  if (!view.isTexture()) return whole.subspan(view.buffer.offset, view.buffer.size);
  const size_t layerBytes = whole.size() / view.allocation->shape.layers();
  return whole.subspan(view.texture.firstLayer * layerBytes, view.texture.shape.layers() * layerBytes);
}

}  // namespace

Allocation::~Allocation() {
  const auto backend = device->access();
  storage.reset();
}

void Allocation::upload() const {
  if (!mirrored) return;
  if (shape.format == Format::Unknown) {
    device->backend->write(BufferRange{storage.get(), 0, wrapped.size()}, wrapped.data());
  } else {
    device->backend->write(TextureRange{storage.get(), shape}, wrapped.data());
  }
}

void Allocation::download() const {
  if (!mirrored) return;
  if (shape.format == Format::Unknown) {
    device->backend->read(BufferRange{storage.get(), 0, wrapped.size()}, wrapped.data());
  } else {
    device->backend->read(TextureRange{storage.get(), shape}, wrapped.data());
  }
}

void Allocation::requireWritable() const {
  if (readOnly) refuse("the memory is read-only");
}

BufferRange View::counter() {
  const auto backend = device().access();
  if (!counterMemory) counterMemory = std::make_shared<Allocation>(allocation->device, backend->createBuffer(4));
  return {counterMemory->storage.get(), 0, 4};
}

bool View::overlaps(const View& other) const {
  if (allocation != other.allocation) {
    const std::span<std::byte> a = wrappedPart(*this);
    const std::span<std::byte> b = wrappedPart(other);
    return intersect(reinterpret_cast<uintptr_t>(a.data()), a.size(), reinterpret_cast<uintptr_t>(b.data()), b.size());
  }
  if (!isTexture()) return intersect(buffer.offset, buffer.size, other.buffer.offset, other.buffer.size);
  const TextureRange& a = texture;
  const TextureRange& b = other.texture;
  return intersect(a.firstMip, a.shape.mips, b.firstMip, b.shape.mips) &&
         intersect(a.firstLayer, a.shape.layers(), b.firstLayer, b.shape.layers());
}

void requireCopyable(const View& from, const View& to) {
  if (&from.device() != &to.device()) refuse("cannot copy between two devices; read the one and write the other");
  if (from.overlaps(to)) refuse("the source and the target of a copy overlap");
}

}  // namespace wavelane::runtime
