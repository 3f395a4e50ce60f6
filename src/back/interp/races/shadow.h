// The shadow memory of a dispatch's writable resources: a ShadowWord for each granule, and a copy of what a granule
// held before it was first written, so that the dispatch can be undone and run again.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "back/host.h"
#include "back/interp/program/program.h"
#include "back/interp/races/shadow_word.h"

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

/// Views that overlap share their shadow memory, so an access has the same words through any of them.
struct ShadowView {
  const host::Descriptor* descriptor = nullptr;
  uint32_t resource = 0;
  uint32_t index = 0;
  size_t bytes = 0;
  /// The view is cut into granules, each with one shadow word.
  unsigned granuleShift = 0;
  /// The place of its first word among those of all the views.
  size_t firstWord = 0;
  uint64_t* words = nullptr;
  std::byte* saved = nullptr;  ///< What each changed granule held before the dispatch, unless that was zero.
  uint32_t savedCounter = 0;
  bool isWindow = false;  ///< Of device memory, which may overlap anything.
  bool touched = false;   ///< Kept only for a window, and when some views overlap.
};

using Overlap = std::pair<const ShadowView*, const ShadowView*>;

/// Adds one instruction's accesses to a view's shadow words, and saves what they are about to overwrite.
struct Marker {
  const ShadowView& view;
  Access access;
  ShadowWord word;
  Clock clock;
  bool parallel;

  /// Also returns the word as it was.
  std::pair<Conflict, ShadowWord> mark(size_t granule, uint32_t lane) const;
  /// Marks `bytes` at each lane's offset, and stops before any conflict. Returns how many lanes it did.
  size_t markUntilConflict(std::span<const uint16_t> lanes, const uint32_t* offsets, uint32_t bytes) const;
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
  /// Each group has its own range of times, from its start to that of the next.
  uint64_t startOf(uint64_t group) const { return start_ + (group << tickBits_); }
  uint64_t groupStartOf(uint64_t time) const { return start_ + ((time - start_) >> tickBits_ << tickBits_); }
  /// Puts back what the resources held before the run.
  void undo() const;

 private:
  /// The memory of one view, or of several that overlap.
  struct Region {
    std::byte* data = nullptr;
    size_t bytes = 0;
    unsigned granuleShift = 0;
    size_t firstWord = 0;
    size_t firstSaved = 0;
    std::vector<ShadowView*> views;
  };

  void findRegions();
  void allocate();

  const Program& program_;
  ShadowMemory& memory_;
  std::vector<ShadowView> views_;
  std::vector<size_t> firstViews_;
  std::vector<Region> regions_;
  bool anyOverlap_ = false;
  uint64_t start_ = 0;
  unsigned tickBits_ = 0;
};

}  // namespace wavelane::interp
