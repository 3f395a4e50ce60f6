#include "back/interp/memory/footprint_recorder.h"

namespace wavelane::interp {
namespace {

constexpr size_t kPageBytes = ByteSet::kPageBytes;
constexpr size_t kWordBytes = ByteSet::kWordBytes;

Touch touchOf(const Site& site) {
  if (has(site.inst->op, ir::kAtomic)) return site.access.writes ? Touch::AtomicWrite : Touch::AtomicRead;
  return site.access.writes ? Touch::Write : Touch::Read;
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
  const auto hasPage = [&](const ByteSet* bytes) { return bytes->touchesPage(page); };
  recent = {page, strand_.group.log.footprint[touch_].wordsOfPage(page),
            std::ranges::any_of(surroundings_->forbidden[touch_], hasPage)};
}

inline const RecentPage& FootprintRecorder::pageOf(uintptr_t byte) {
  auto& recentPages = strand_.group.recentPages[touch_];
  RecentPage& recent = recentPages[byte / kPageBytes % recentPages.size()];
  if (recent.number != byte / kPageBytes) [[unlikely]]
    lookUp(recent, byte / kPageBytes);
  return recent;
}

inline bool FootprintRecorder::addBytes(Bytes bytes) {
  bool suspect = false;
  for (uintptr_t first = bytes.first; first < bytes.end();) {
    const size_t count = std::min(bytes.end() - first, kWordBytes - first % kWordBytes);
    const RecentPage& page = pageOf(first);
    page.words[first % kPageBytes / kWordBytes] |= ByteSet::bitsOf(first, count);
    suspect |= page.partlyForbidden;
    first += count;
  }
  return suspect;
}

void FootprintRecorder::addAll(const uint32_t* offsets) {
  if (isIdle()) return;
  const uint32_t bytes = site_.bytes;
  if (site_.access.usedBytes != byteMask(0, bytes)) {
    for (const uint32_t lane : strand_.lanes()) add(lane, offsets[lane], bytes);
    return;
  }
  const uintptr_t view = view_;
  const uint64_t run = ByteSet::bitsOf(0, bytes);
  bool suspect = false;
  for (uint32_t first = strand_.active.begin; first < strand_.active.end; first += kChunk) {
    const uint32_t* chunk = offsets + first;
    if (lanesOtherThan(chunk, chunk[0], bytes) == 0) {
      suspect |= addBytes({view_ + chunk[0], size_t{kChunk} * bytes});
      continue;
    }
    // Lanes often share a word of the footprint.
    uintptr_t word = (view + chunk[0]) / kWordBytes;
    uint64_t bits = 0;
    const auto flush = [&] {
      const RecentPage& page = pageOf(word * kWordBytes);
      page.words[word % (kPageBytes / kWordBytes)] |= bits;
      suspect |= page.partlyForbidden;
    };
    for (uint32_t i = 0; i < kChunk; ++i) {
      const uintptr_t byte = view + chunk[i];
      if (byte / kWordBytes != word) {
        flush();
        word = byte / kWordBytes;
        bits = 0;
      }
      bits |= run << byte % kWordBytes;
      if (byte % kWordBytes + bytes > kWordBytes) [[unlikely]]
        suspect |= addBytes({byte, bytes});
    }
    flush();
  }
  if (!suspect) return;
  for (const uint32_t lane : strand_.lanes()) reportForbidden(lane, {view_ + offsets[lane], bytes}, 1);
}

void FootprintRecorder::add(uint32_t lane, uint32_t offset, uint32_t bytes, uint32_t threads) {
  if (isIdle()) return;
  bool reported = false;
  for (ByteMask rest = site_.access.usedBytes & byteMask(0, bytes); rest != 0;) {
    const unsigned first = std::countr_zero(rest);
    const unsigned count = std::countr_one(rest >> first);
    rest &= ~byteMask(first, count);
    const Bytes used{view_ + offset + first, count};
    const bool suspect = addBytes(used);
    if (suspect && !reported) reported = reportForbidden(lane, used, threads);
  }
}

bool FootprintRecorder::reportForbidden(uint32_t lane, Bytes bytes, uint32_t threads) const {
  for (const ByteSet* forbidden : surroundings_->forbidden[touch_]) {
    const std::optional<uintptr_t> byte = forbidden->firstAmong(bytes);
    if (!byte) continue;
    if (Incident* incident = strand_.report(Problem::MissingBarrier, site_, lane, threads))
      incident->hazard = surroundings_->explain(*byte, touch_);
    return true;
  }
  return false;
}

}  // namespace wavelane::interp
