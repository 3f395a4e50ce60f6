#include "back/interp/memory/footprint_recorder.h"

#include "back/interp/machine/vectorised.h"

namespace wavelane::interp {
namespace {

constexpr size_t kPageBytes = ByteSet::kPageBytes;
constexpr size_t kWordBytes = ByteSet::kWordBytes;

Touch touchOf(const Site& site) {
  if (has(site.inst->op, ir::kAtomic)) return site.access.writes ? Touch::AtomicWrite : Touch::AtomicRead;
  return site.access.writes ? Touch::Write : Touch::Read;
}

/// Returns those of the bits that are forbidden.
uint64_t addBits(const RecentPage& page, size_t word, uint64_t bits) {
  page.words[word] |= bits;
  return page.forbidden != nullptr ? page.forbidden[word] & bits : 0;
}

}  // namespace

FootprintRecorder::FootprintRecorder(Strand& strand, const Site& site, const std::byte* view)
    : strand_(strand),
      site_(site),
      view_(reinterpret_cast<uintptr_t>(view)),
      surroundings_(site.resource->pushConstant ? nullptr : strand.group.run.surroundings) {
  if (!isIdle()) touch_ = touchOf(site);
}

void FootprintRecorder::lookUp(RecentPage& recent, uintptr_t page) {
  ByteSet& forbidden = strand_.group.forbidden[touch_];
  if (!forbidden.touchesPage(page)) {
    for (const ByteSet* bytes : surroundings_->forbidden[touch_]) forbidden.addPage(*bytes, page);
  }
  recent = {page, strand_.group.log.footprint[touch_].wordsOfPage(page),
            forbidden.touchesPage(page) ? forbidden.wordsOfPage(page) : nullptr};
}

inline const RecentPage& FootprintRecorder::pageOf(uintptr_t byte) {
  auto& recentPages = strand_.group.recentPages[touch_];
  RecentPage& recent = recentPages[byte / kPageBytes % recentPages.size()];
  if (recent.number != byte / kPageBytes) [[unlikely]]
    lookUp(recent, byte / kPageBytes);
  return recent;
}

inline bool FootprintRecorder::addBytes(Bytes bytes) {
  uint64_t forbidden = 0;
  for (uintptr_t first = bytes.first; first < bytes.end();) {
    const size_t count = std::min(bytes.end() - first, kWordBytes - first % kWordBytes);
    forbidden |= addBits(pageOf(first), first % kPageBytes / kWordBytes, ByteSet::bitsOf(first, count));
    first += count;
  }
  return forbidden != 0;
}

[[gnu::always_inline]] inline bool FootprintRecorder::addChunk(const uint32_t* offsets) {
  const uint32_t bytes = site_.bytes;
  if (lanesOtherThan(offsets, offsets[0], bytes) == 0) return addBytes({view_ + offsets[0], size_t{kChunk} * bytes});

  // Most often the lanes share a page, and each stays within a word.
  const auto fromPage = static_cast<uint32_t>((view_ + offsets[0]) % kPageBytes - offsets[0]);
  const uint64_t run = ByteSet::bitsOf(0, bytes);
  std::array<uint32_t, kChunk> words;
  std::array<uint64_t, kChunk> bits;
  std::array<uint32_t, kChunk> exceptions;
  FOR_CHUNK (i) {
    const uint32_t byte = fromPage + offsets[i];
    words[i] = byte / kWordBytes;
    bits[i] = run << byte % kWordBytes;
    exceptions[i] = byte / kPageBytes | (byte % kWordBytes + bytes - 1) / kWordBytes;
  }
  uint64_t forbidden = 0;
  if (lanesOtherThan(exceptions.data(), 0) == 0) {
    const RecentPage page = pageOf(view_ + offsets[0]);
    for (uint32_t i = 0; i < kChunk; ++i) forbidden |= addBits(page, words[i], bits[i]);
  } else {
    for (uint32_t i = 0; i < kChunk; ++i) forbidden |= addBytes({view_ + offsets[i], bytes}) ? 1 : 0;
  }
  return forbidden != 0;
}

bool FootprintRecorder::addChunks(FootprintRecorder& recorder, const uint32_t* offsets) {
  const Mask& active = recorder.strand_.active;
  bool forbidden = false;
  for (uint32_t first = active.begin; first < active.end; first += kChunk)
    forbidden |= recorder.addChunk(offsets + first);
  return forbidden;
}

void FootprintRecorder::addAll(const uint32_t* offsets) {
  if (isIdle()) return;
  const uint32_t bytes = site_.bytes;
  if (site_.access.usedBytes != byteMask(0, bytes)) {
    for (const uint32_t lane : strand_.lanes()) add(lane, offsets[lane], bytes);
    return;
  }
  if (!vectorised<addChunks>()(*this, offsets)) return;
  const auto bytesOf = [&](uint32_t lane) { return Bytes{view_ + offsets[lane], bytes}; };
  const auto isForbidden = [&](uint32_t lane) { return addBytes(bytesOf(lane)); };
  const Lanes lanes = strand_.lanes();
  const uint32_t first = *std::ranges::find_if(lanes, isForbidden);
  reportForbidden(first, bytesOf(first), static_cast<uint32_t>(std::ranges::count_if(lanes, isForbidden)));
}

void FootprintRecorder::add(uint32_t lane, uint32_t offset, uint32_t bytes, uint32_t threads) {
  if (isIdle()) return;
  bool reported = false;
  for (ByteMask rest = site_.access.usedBytes & byteMask(0, bytes); rest != 0;) {
    const unsigned first = std::countr_zero(rest);
    const unsigned count = std::countr_one(rest >> first);
    rest &= ~byteMask(first, count);
    const Bytes used{view_ + offset + first, count};
    const bool forbidden = addBytes(used);
    if (forbidden && !reported) reportForbidden(lane, used, threads);
    reported |= forbidden;
  }
}

void FootprintRecorder::reportForbidden(uint32_t lane, Bytes bytes, uint32_t threads) const {
  Incident* incident = strand_.report(Problem::MissingBarrier, site_, lane, threads);
  if (incident == nullptr) return;
  for (const ByteSet* forbidden : surroundings_->forbidden[touch_]) {
    const std::optional<uintptr_t> byte = forbidden->firstAmong(bytes);
    if (!byte) continue;
    incident->hazard = surroundings_->explain(*byte, touch_);
    return;
  }
}

}  // namespace wavelane::interp
