// How threads are dealt to SIMD lanes.
//
// A pack is one group, or several that are neighbours in x. Its threads fill slots row by row, where a row is all the
// threads with one y and z; a step runs `lanes` consecutive slots. Packing narrow groups side by side makes a register
// hold consecutive dispatch ids of one row, so that an 8x8 or 1x256 group reads a picture with whole-vector loads.
#pragma once

#include <algorithm>
#include <cstdint>

#include "support/rounding.h"

namespace wavelane::cpu {

struct Layout {
  unsigned width = 4;  ///< Lanes in a register.
  unsigned lanes = 4;  ///< In a step: one or more registers, whose instructions interleave and hide latency.
  unsigned registers = 16;
  unsigned groups = 1;      ///< In a pack.
  unsigned rowThreads = 1;  ///< Of one group.
  unsigned rowSlots = 1;    ///< At least groups * rowThreads; the rest stay idle.
  unsigned rows = 1;
  bool partialPacks = false;  ///< A run may end inside a pack.

  /// The registers that hold one value of a step.
  unsigned parts() const { return lanes / width; }
  unsigned steps() const { return divideUp(rowSlots * rows, lanes); }
  /// Which group of its pack a lane belongs to. It is the same in every step.
  unsigned groupOf(unsigned lane) const { return groups == 1 ? 0 : std::min(lane % rowSlots / rowThreads, groups - 1); }
  auto operator<=>(const Layout&) const = default;
};

/// The layouts that suit a kernel. They may be the same.
struct Layouts {
  Layout linear;  ///< One group at a time, with no idle slots between its rows.
  Layout packed;  ///< Each register lies within one row.

  /// The one that takes the least time for a dispatch of this many groups in x.
  Layout choose(uint32_t firstInX, uint32_t groupsInX) const;
};

}  // namespace wavelane::cpu
