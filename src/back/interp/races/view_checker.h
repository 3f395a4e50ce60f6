// Race detection for one instruction's access to one view of a buffer or a texture.
#pragma once

#include "back/interp/machine/machine.h"

namespace wavelane::interp {

class ViewChecker {
 public:
  /// It is idle for a view that is unbound, or that the kernel only reads.
  ViewChecker(Strand& strand, const Site& site, uint32_t view);

  bool isIdle() const { return view_ == nullptr; }
  /// Whether the access is an end of a hand-off now. Its lanes must then be checked and carried out one at a time.
  bool isFlag() const { return !isIdle() && group_.order.isFlag(site_.access); }

  /// Screens lanes whose accesses are wholly in range in one tight loop, as far as none needs more. Returns the rest,
  /// which need `check`.
  Lanes checkMost(Lanes lanes, const uint32_t* offsets) const;
  /// Comes before the lane's write. `changed` holds the bytes that a store is about to change. The lane stands for
  /// `threads` threads.
  void check(uint32_t lane, uint32_t offset, uint32_t bytes, ByteMask changed = kEveryByte, uint32_t threads = 1) const;
  /// Comes after it, in case it sets a flag.
  void release(uint32_t lane, uint32_t offset) const;

 private:
  Marker marker() const;
  Flag flagAt(uint32_t offset) const { return {view_->descriptor->data + offset, Memory::Resources}; }
  void screen(uint32_t lane, const Cells& cells, ByteMask changed) const;

  Strand& strand_;
  Group& group_;
  const Site& site_;
  ShadowView* view_ = nullptr;
};

}  // namespace wavelane::interp
