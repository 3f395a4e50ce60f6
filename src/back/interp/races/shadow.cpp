#include "back/interp/races/shadow.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <functional>

#include "back/interp/races/relaxed.h"
#include "support/rounding.h"

namespace wavelane::interp {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
/// More groups than any run lives to see.
constexpr uint64_t kMaxGroups = uint64_t{1} << 36;
constexpr unsigned kMaxTickBits = 22;
/// When time runs out the words must be cleared. A run leaves room for this many bits' worth of others like it.
constexpr unsigned kSpareTimeBits = 4;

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
  if (ir::holdsTexels(resource.kind)) {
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

/// Pairs each view with the next in memory that it overlaps.
std::vector<Overlap> findOverlaps(const Program& program, std::vector<const ShadowView*> views) {
  std::ranges::sort(views, {}, [](const ShadowView* view) { return std::pair(view->descriptor->data, view); });
  std::vector<Overlap> overlaps;
  for (auto first = views.begin(); first != views.end(); ++first) {
    const Rows rows = rowsOf(program, **first);
    for (auto second = first + 1; second != views.end() && (*second)->descriptor->data < rows.end(); ++second) {
      if (!overlap(rows, rowsOf(program, **second))) continue;
      overlaps.emplace_back(std::minmax(*first, *second));
      break;
    }
  }
  return overlaps;
}

template <unsigned shift>
class GranuleMarker {
 public:
  explicit GranuleMarker(const Marker& marker)
      : marker_(marker), words_(marker.view.words), data_(marker.view.descriptor->data), saved_(marker.view.saved) {}

  template <bool avoidsConflict>
  std::pair<Conflict, ShadowWord> mark(size_t granule, uint32_t lane) const {
    const auto& [view, access, mine, clock, parallel] = marker_;
    const std::atomic_ref word(words_[granule]);
    ShadowWord earlier{word.load(std::memory_order_acquire)};
    // Repeats only if another worker has changed the word meanwhile.
    while (true) {
      ShadowWord later = earlier;
      const Conflict conflict = later.add(mine.by(lane), access, clock);
      if (later.bits == earlier.bits || (avoidsConflict && conflict != Conflict::None)) return {conflict, earlier};
      // If the exchange succeeds then nobody has written the granule yet, so these are its first contents.
      Contents contents{};
      if (access.writes && !earlier.isChanged(clock)) contents = read(granule);
      const bool saves = std::ranges::any_of(contents, std::identity());
      if (saves) later.bits |= ShadowWord::kSaved;
      if (!parallel) {
        word.store(later.bits, std::memory_order_relaxed);
      } else if (!word.compare_exchange_weak(earlier.bits, later.bits)) {
        continue;
      }
      if (saves) std::memcpy(saved_ + (granule << shift), contents.data(), 1 << shift);
      return {conflict, earlier};
    }
  }

  size_t markUntilConflict(std::span<const uint16_t> lanes, const uint32_t* offsets, uint32_t bytes) const {
    // An exchange waits for its cache line, so ask for them all first.
    for (uint32_t lane : lanes) {
      __builtin_prefetch(words_ + (offsets[lane] >> shift), 1);
      __builtin_prefetch(data_ + offsets[lane], 1);
      if (marker_.access.writes) __builtin_prefetch(saved_ + offsets[lane], 1);
    }
    for (size_t done = 0; done < lanes.size(); ++done) {
      const uint32_t lane = lanes[done];
      for (uint32_t byte = 0; byte < bytes; byte += 1 << shift) {
        if ((marker_.access.usedBytes & byteMask(byte, 1 << shift)) == 0) continue;
        if (mark<true>((offsets[lane] + byte) >> shift, lane).first != Conflict::None) return done;
      }
    }
    return lanes.size();
  }

 private:
  using Unit = std::conditional_t<shift == 0, uint8_t, std::conditional_t<shift == 1, uint16_t, uint32_t>>;
  using Contents = std::array<Unit, (1 << shift) / sizeof(Unit)>;

  Contents read(size_t granule) const {
    Contents contents;
    for (size_t i = 0; i < contents.size(); ++i)
      contents[i] = loadRelaxed<Unit>(data_ + (granule << shift) + i * sizeof(Unit));
    return contents;
  }

  const Marker marker_;
  uint64_t* words_;
  std::byte* data_;
  std::byte* saved_;
};

template <class Visitor>
auto withGranule(const Marker& marker, Visitor visit) {
  switch (marker.view.granuleShift) {
    case 0: return visit(GranuleMarker<0>(marker));
    case 1: return visit(GranuleMarker<1>(marker));
    case 2: return visit(GranuleMarker<2>(marker));
    case 3: return visit(GranuleMarker<3>(marker));
    default: return visit(GranuleMarker<4>(marker));
  }
}

}  // namespace

std::pair<Conflict, ShadowWord> Marker::mark(size_t granule, uint32_t lane) const {
  return withGranule(*this, [&](const auto& marker) { return marker.template mark<false>(granule, lane); });
}

size_t Marker::markUntilConflict(std::span<const uint16_t> lanes, const uint32_t* offsets, uint32_t bytes) const {
  return withGranule(*this, [&](const auto marker) { return marker.markUntilConflict(lanes, offsets, bytes); });
}

Pages::Pages(size_t bytes) {
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) throw DeviceError("there is not enough memory to check this dispatch");
  if (bytes >= 2 * kHugePage) madvise(data, bytes, MADV_HUGEPAGE);
  data_ = {static_cast<std::byte*>(data), Unmap{bytes}};
}

void Pages::Unmap::operator()(std::byte* data) const { munmap(data, bytes); }

Shadow::Shadow(const Program& program, const host::Dispatch& dispatch, ShadowMemory& memory)
    : program_(program), memory_(memory) {
  const std::vector<ResourceInfo>& resources = program.kernel.entry.resources;
  for (uint32_t resource = 0; resource < resources.size(); ++resource) {
    firstViews_.push_back(views_.size());
    if (!resources[resource].writable) continue;
    for (uint32_t index = 0; index < dispatch.bindings[resource].count; ++index) {
      const host::Descriptor& descriptor = dispatch.bindings[resource].descriptors[index];
      ShadowView& view = views_.emplace_back(ShadowView{&descriptor, resource, index});
      view.isWindow = resources[resource].kind == ResourceKind::DeviceMemory;
      const Rows rows = rowsOf(program, view);
      view.bytes = static_cast<size_t>(rows.end() - descriptor.data);
      // A granule is read in units of up to a word, which must be aligned.
      const uint32_t misalignment = reinterpret_cast<uintptr_t>(descriptor.data) % sizeof(uint32_t);
      view.granuleShift = std::countr_zero(program.sharing.granules[resource] | misalignment | rows.mip.offset |
                                           rows.mip.rowPitch | rows.mip.slicePitch);
      if (descriptor.mipCount > 1) {
        // An input that overlaps an output may have mips, in which any texel may start a row.
        view.bytes = host::texelSpan(descriptor);
        view.granuleShift =
            std::min<unsigned>(view.granuleShift, std::countr_zero(program.sharing.texelBytes[resource]));
      }
      if (descriptor.counter != nullptr) view.savedCounter = *descriptor.counter;
    }
  }
  findRegions();
  allocate();
}

void Shadow::findRegions() {
  std::vector<ShadowView*> sorted;
  for (ShadowView& view : views_) {
    if (view.bytes != 0) sorted.push_back(&view);
  }
  std::ranges::sort(sorted, {}, [](const ShadowView* view) { return view->descriptor->data; });
  for (ShadowView* view : sorted) {
    std::byte* data = view->descriptor->data;
    if (regions_.empty() || data >= regions_.back().data + regions_.back().bytes) {
      regions_.push_back({.data = data, .granuleShift = view->granuleShift});
    }
    Region& region = regions_.back();
    const auto offset = static_cast<size_t>(data - region.data);
    region.bytes = std::max(region.bytes, offset + view->bytes);
    region.granuleShift = std::min({region.granuleShift, view->granuleShift, unsigned(std::countr_zero(offset))});
    region.views.push_back(view);
    anyOverlap_ |= region.views.size() > 1;
  }
}

void Shadow::allocate() {
  size_t words = 0;
  size_t bytes = 0;
  for (Region& region : regions_) {
    region.firstWord = words;
    region.firstSaved = bytes;
    words += divideUp(region.bytes, size_t{1} << region.granuleShift);
    bytes += region.bytes;
  }
  if (memory_.words.size() < words * sizeof(uint64_t)) memory_.words = Pages(words * sizeof(uint64_t));
  if (memory_.saved.size() < bytes) memory_.saved = Pages(bytes);
  for (const Region& region : regions_) {
    for (ShadowView* view : region.views) {
      const auto offset = static_cast<size_t>(view->descriptor->data - region.data);
      view->granuleShift = region.granuleShift;
      view->firstWord = region.firstWord + (offset >> region.granuleShift);
      view->words = reinterpret_cast<uint64_t*>(memory_.words.data()) + view->firstWord;
      view->saved = memory_.saved.data() + region.firstSaved + offset;
    }
  }
}

std::vector<Overlap> Shadow::touchedOverlaps() const {
  std::vector<const ShadowView*> touched;
  for (const ShadowView& view : views_) {
    if (view.touched) touched.push_back(&view);
  }
  std::vector<Overlap> overlaps = findOverlaps(program_, std::move(touched));
  const auto resources = [](const Overlap& pair) { return std::pair(pair.first->resource, pair.second->resource); };
  std::ranges::sort(overlaps, {}, [&](const Overlap& pair) { return std::pair(resources(pair), pair); });
  overlaps.erase(std::ranges::unique(overlaps, {}, resources).begin(), overlaps.end());
  return overlaps;
}

void Shadow::startRun(uint64_t groups) {
  groups = std::min(groups, kMaxGroups);
  const int freeBits = static_cast<int>(ShadowWord::kTimeBits - kSpareTimeBits - std::bit_width(groups));
  tickBits_ = std::clamp<int>(freeBits, 0, kMaxTickBits);
  for (ShadowView& view : views_) view.touched = false;
  if ((memory_.time + (groups << tickBits_)) >> ShadowWord::kTimeBits != 0) {
    madvise(memory_.words.data(), memory_.words.size(), MADV_DONTNEED);
    memory_.time = 1;
  }
  start_ = memory_.time;
  memory_.time += groups << tickBits_;
}

void Shadow::undo() const {
  for (const ShadowView& view : views_) {
    if (view.descriptor->counter != nullptr) *view.descriptor->counter = view.savedCounter;
  }
  constexpr std::array<std::byte, 16> kZeros{};
  const Clock clock{.valid = start_};
  const auto isIdleWindow = [](const ShadowView* view) { return view->isWindow && !view->touched; };
  for (const Region& region : regions_) {
    if (std::ranges::all_of(region.views, isIdleWindow)) continue;
    const uint64_t* words = reinterpret_cast<uint64_t*>(memory_.words.data()) + region.firstWord;
    const std::byte* saved = memory_.saved.data() + region.firstSaved;
    const size_t granule = size_t{1} << region.granuleShift;
    for (size_t offset = 0; offset < region.bytes; offset += granule) {
      const ShadowWord word{words[offset >> region.granuleShift]};
      if (!word.isChanged(clock)) continue;
      std::memcpy(region.data + offset, word.has(ShadowWord::kSaved) ? saved + offset : kZeros.data(), granule);
    }
  }
}

}  // namespace wavelane::interp
