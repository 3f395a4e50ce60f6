// The checker's memory beside the writable resources of a dispatch.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "back/host.h"
#include "back/interp/program.h"
#include "back/interp/races.h"

namespace wavelane::interp {

/// Zeros that take memory only where they are touched.
class Pages {
 public:
  Pages() = default;
  explicit Pages(size_t bytes);

  std::byte* data() const { return data_.get(); }
  size_t size() const { return data_.get_deleter().bytes; }

 private:
  struct Unmap {
    size_t bytes;
    void operator()(std::byte* data) const;
  };
  std::unique_ptr<std::byte, Unmap> data_{nullptr, Unmap{0}};
};

/// Serves one dispatch after another. Time only goes on, so old words need no clearing.
struct ShadowMemory {
  Pages words;
  Pages saved;
  uint64_t time = 1;
};

struct ShadowView {
  const host::Descriptor* descriptor = nullptr;
  uint32_t resource = 0;
  uint32_t index = 0;
  size_t bytes = 0;
  unsigned granuleShift = 0;
  uint64_t* words = nullptr;
  std::byte* saved = nullptr;  ///< What each changed granule held before the dispatch, unless that was zero.
  uint32_t savedCounter = 0;
  bool touched = false;  ///< Kept only when some views overlap.
};

using Overlap = std::pair<const ShadowView*, const ShadowView*>;

/// Adds one instruction's accesses to a view's shadow words, and saves what they are about to overwrite.
struct Marker {
  const ShadowView& view;
  Access access;
  Clock clock;
  bool parallel;

  /// Also returns the word as it was.
  std::pair<Conflict, ShadowWord> mark(size_t granule, uint32_t lane) const;
  /// Marks `bytes` at each lane's offset, and stops before any conflict. Returns how many lanes it did.
  size_t claim(std::span<const uint16_t> lanes, const uint32_t* offsets, uint32_t bytes) const;
};

class Shadow {
 public:
  Shadow(const Program& program, const host::Dispatch& dispatch, ShadowMemory& memory);

  ShadowView& view(uint32_t resource, uint32_t index) { return views_[firstViews_[resource] + index]; }
  bool anyOverlap() const { return anyOverlap_; }
  /// Views that share memory and were both touched: one pair for any two resources.
  std::vector<Overlap> touchedOverlaps() const;

  /// Forgets all accesses.
  void startRun(uint64_t groups);
  Clock clockOf(uint64_t group) const;
  uint64_t groupStartOf(uint64_t time) const { return start_ + ((time - start_) >> tickBits_ << tickBits_); }
  /// Puts back what the resources held before the run.
  void undo() const;

 private:
  const Program& program_;
  ShadowMemory& memory_;
  std::vector<ShadowView> views_;
  std::vector<size_t> firstViews_;
  bool anyOverlap_ = false;
  uint64_t start_ = 0;
  unsigned tickBits_ = 0;
};

}  // namespace wavelane::interp
