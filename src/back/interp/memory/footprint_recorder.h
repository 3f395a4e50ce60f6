// Adds one instruction's accesses to its worker's footprint, and reports those that an earlier command forbids.
#pragma once

#include "back/interp/machine/machine.h"

namespace wavelane::interp {

class FootprintRecorder {
 public:
  /// It is idle where the dispatch has no Surroundings, and for push constants.
  FootprintRecorder(Strand& strand, const Site& site, const std::byte* view);

  bool isIdle() const { return surroundings_ == nullptr; }
  /// For all the active lanes, with offsets from locateAll.
  void addAll(const uint32_t* offsets);
  /// For one lane, whose access has so many bytes in range. The lane stands for `threads` threads.
  void add(uint32_t lane, uint32_t offset, uint32_t bytes, uint32_t threads = 1);

 private:
  // These three return whether any of the bytes is forbidden.
  bool addBytes(Bytes bytes);
  bool addChunk(const uint32_t* offsets);
  static bool addChunks(FootprintRecorder& recorder, const uint32_t* offsets);

  const RecentPage& pageOf(uintptr_t byte);
  void lookUp(RecentPage& recent, uintptr_t page);
  void reportForbidden(uint32_t lane, Bytes bytes, uint32_t threads) const;

  Strand& strand_;
  const Site& site_;
  const uintptr_t view_;
  const Surroundings* surroundings_;
  Touch touch_ = Touch::Read;
};

}  // namespace wavelane::interp
