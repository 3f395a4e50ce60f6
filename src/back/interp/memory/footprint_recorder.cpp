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

void FootprintRecorder::turnTo(uintptr_t page) {
  page_ = page;
  words_ = strand_.group.log.footprint[touch_].wordsOfPage(page);
  suspect_ = std::ranges::any_of(surroundings_->forbidden[touch_],
                                 [&](const ByteSet* bytes) { return bytes->touchesPage(page); });
}

inline bool FootprintRecorder::addBytes(Bytes bytes) {
  if (bytes.first / kPageBytes != page_ || bytes.first % kWordBytes + bytes.count > kWordBytes)
    return addAnywhere(bytes);
  words_[bytes.first % kPageBytes / kWordBytes] |= ByteSet::bitsOf(bytes.first, bytes.count);
  return suspect_;
}

bool FootprintRecorder::addAnywhere(Bytes bytes) {
  bool suspect = false;
  for (uintptr_t first = bytes.first; first < bytes.end();) {
    const size_t count = std::min(bytes.end() - first, kWordBytes - first % kWordBytes);
    if (first / kPageBytes != page_) turnTo(first / kPageBytes);
    words_[first % kPageBytes / kWordBytes] |= ByteSet::bitsOf(first, count);
    suspect |= suspect_;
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
  bool suspect = false;
  for (uint32_t first = strand_.active.begin; first < strand_.active.end; first += kChunk) {
    const uint32_t* chunk = offsets + first;
    if (lanesOtherThan(chunk, chunk[0], bytes) == 0) {
      suspect |= addBytes({view_ + chunk[0], size_t{kChunk} * bytes});
    } else {
      for (uint32_t i = 0; i < kChunk; ++i) suspect |= addBytes({view_ + chunk[i], bytes});
    }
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
