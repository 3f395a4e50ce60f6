#include "runtime/state.h"

namespace wavelane::runtime {
namespace {

bool intersect(size_t first, size_t count, size_t otherFirst, size_t otherCount) {
  return std::max(first, otherFirst) < std::min(first + count, otherFirst + otherCount);
}

}  // namespace

Allocation::~Allocation() { device->dispose(storage); }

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
  if (!counterMemory)
    counterMemory = std::make_shared<Allocation>(allocation->device, device().backend->createBuffer(4));
  return {counterMemory->storage.get(), 0, 4};
}

View::Span View::span() const {
  const size_t first = isTexture() ? texture.firstLayer : buffer.offset;
  const size_t end = first + (isTexture() ? texture.shape.layers() : buffer.size);
  const std::span<std::byte> wrapped = allocation->wrapped;
  if (wrapped.empty()) return {allocation.get(), first, end};
  const size_t unit = isTexture() ? wrapped.size() / allocation->shape.layers() : 1;
  const auto start = reinterpret_cast<uintptr_t>(wrapped.data());
  return {nullptr, start + first * unit, start + end * unit};
}

bool View::overlaps(const View& other) const {
  const Span a = span();
  const Span b = other.span();
  if (a.memory != b.memory || !intersect(a.begin, a.end - a.begin, b.begin, b.end - b.begin)) return false;
  return !isTexture() || !other.isTexture() ||
         intersect(texture.firstMip, texture.shape.mips, other.texture.firstMip, other.texture.shape.mips);
}

void requireCopyable(const View& from, const View& to) {
  if (&from.device() != &to.device()) refuse("cannot copy between two devices; read the one and write the other");
  if (from.overlaps(to)) refuse("the source and the target of a copy overlap");
}

}  // namespace wavelane::runtime
