#include "back/interp/shadow.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace wavelane::interp {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
/// More groups than any run lives to see.
constexpr uint64_t kMaxGroups = uint64_t{1} << 36;
constexpr unsigned kMaxTickBits = 22;

/// A view's bytes: a buffer is one row. A writable texture has one mip.
struct Rows {
  const std::byte* data;
  host::Mip mip;
  size_t rowBytes;

  size_t count() const { return rowBytes == 0 ? 0 : size_t{mip.height} * mip.depth; }
  const std::byte* operator[](size_t row) const {
    return data + mip.offset + row / mip.height * mip.slicePitch + row % mip.height * mip.rowPitch;
  }
  const std::byte* end() const { return count() == 0 ? data : (*this)[count() - 1] + rowBytes; }
};

Rows rowsOf(const Program& program, const ShadowView& view) {
  const ResourceInfo& resource = program.kernel.entry.resources[view.resource];
  const host::Descriptor& descriptor = *view.descriptor;
  if (resource.kind > ResourceKind::RawBuffer) {
    return {descriptor.data, descriptor.mips[0],
            size_t{descriptor.mips[0].width} * program.sharing.texelBytes[view.resource]};
  }
  const size_t stride = resource.kind == ResourceKind::StructuredBuffer ? resource.element.size : 1;
  return {descriptor.data, {.height = 1, .depth = 1}, descriptor.size * stride};
}

bool overlap(const Rows& a, const Rows& b) {
  for (size_t i = 0, j = 0; i < a.count() && j < b.count();) {
    if (a[i] + a.rowBytes <= b[j]) {
      ++i;
    } else if (b[j] + b.rowBytes <= a[i]) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

size_t granulesOf(const ShadowView& view) {
  return (view.bytes + (size_t{1} << view.granuleShift) - 1) >> view.granuleShift;
}

}  // namespace

Pages::Pages(size_t bytes) {
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) throw DeviceError("there is not enough memory to check this dispatch");
  if (bytes >= 2 * kHugePage) madvise(data, bytes, MADV_HUGEPAGE);
  data_ = {static_cast<std::byte*>(data), Unmap{bytes}};
}

void Pages::Unmap::operator()(std::byte* data) const { munmap(data, bytes); }

Shadow::Shadow(const Program& program, const host::Dispatch& dispatch, ShadowMemory& memory) : memory_(memory) {
  const std::vector<ResourceInfo>& resources = program.kernel.entry.resources;
  size_t words = 0;
  size_t bytes = 0;
  for (uint32_t resource = 0; resource < resources.size(); ++resource) {
    firstViews_.push_back(views_.size());
    if (!resources[resource].writable) continue;
    for (uint32_t index = 0; index < dispatch.bindings[resource].count; ++index) {
      const host::Descriptor& descriptor = dispatch.bindings[resource].descriptors[index];
      ShadowView& view = views_.emplace_back(ShadowView{&descriptor, resource, index});
      const Rows rows = rowsOf(program, view);
      view.bytes = static_cast<size_t>(rows.end() - descriptor.data);
      view.granuleShift = std::countr_zero(program.sharing.granules[resource] | rows.mip.offset | rows.mip.rowPitch |
                                           rows.mip.slicePitch);
      if (descriptor.counter != nullptr) view.savedCounter = *descriptor.counter;
      words += granulesOf(view);
      bytes += view.bytes;
    }
  }
  if (memory.words.size() < words * sizeof(uint64_t)) memory.words = Pages(words * sizeof(uint64_t));
  if (memory.saved.size() < bytes) memory.saved = Pages(bytes);
  words = bytes = 0;
  for (ShadowView& view : views_) {
    view.words = reinterpret_cast<uint64_t*>(memory.words.data()) + words;
    view.saved = memory.saved.data() + bytes;
    words += granulesOf(view);
    bytes += view.bytes;
  }
  findOverlaps(program);
}

void Shadow::findOverlaps(const Program& program) {
  std::vector<ShadowView*> sorted;
  for (ShadowView& view : views_) sorted.push_back(&view);
  std::ranges::sort(sorted, {}, [](const ShadowView* view) { return std::pair(view->descriptor->data, view); });
  for (auto first = sorted.begin(); first != sorted.end(); ++first) {
    const Rows rows = rowsOf(program, **first);
    for (auto second = first + 1; second != sorted.end() && (*second)->descriptor->data < rows.end(); ++second) {
      if (!overlap(rows, rowsOf(program, **second))) continue;
      (*first)->overlaps.push_back(*second);
      (*second)->overlaps.push_back(*first);
      anyOverlap_ = true;
    }
  }
}

void Shadow::startRun(uint64_t groups) {
  groups = std::min(groups, kMaxGroups);
  tickBits_ = std::min<unsigned>(kMaxTickBits, ShadowWord::kTimeBits - std::bit_width(groups));
  if ((memory_.time + (groups << tickBits_)) >> ShadowWord::kTimeBits != 0) {
    madvise(memory_.words.data(), memory_.words.size(), MADV_DONTNEED);
    memory_.time = 1;
  }
  start_ = memory_.time;
  memory_.time += groups << tickBits_;
}

Clock Shadow::clockOf(uint64_t group) const {
  const uint64_t start = start_ + (group << tickBits_);
  return {.valid = start_, .start = start, .end = start + (uint64_t{1} << tickBits_), .now = start, .synced = start};
}

void Shadow::undo() const {
  const Clock clock = clockOf(0);
  for (const ShadowView& view : views_) {
    if (view.descriptor->counter != nullptr) *view.descriptor->counter = view.savedCounter;
    for (size_t granule = 0; granule < granulesOf(view); ++granule) {
      if (!ShadowWord{view.words[granule]}.isChanged(clock)) continue;
      const size_t offset = granule << view.granuleShift;
      std::memcpy(view.descriptor->data + offset, view.saved + offset, size_t{1} << view.granuleShift);
    }
  }
}

}  // namespace wavelane::interp
