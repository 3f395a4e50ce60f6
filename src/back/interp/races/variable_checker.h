// Race detection for one instruction's access to a groupshared variable.
//
// Most reads of groupshared memory come after a barrier, with no write since. Such a read cannot conflict with anything
// before it, and matters only if a write follows before the next barrier. So it is *deferred*: listed with its
// elements, and put into the shadow words only if that write comes.
#pragma once

#include "back/interp/machine/machine.h"

namespace wavelane::interp {

class VariableChecker {
 public:
  /// It does nothing for a constant variable.
  VariableChecker(Strand& strand, const Site& site);

  /// Defers a read by the active lanes, if it may. Returns where the caller must put each lane's element, or else null.
  uint32_t* deferRead();
  /// Must come before the checks of any write.
  void beginWrite();
  /// Comes before the lanes' writes, which must be to different elements unless they are atomics.
  void check(Lanes lanes) const;
  /// For active lanes that all read one element.
  void checkReaders() const;

 private:
  bool isNeeded() const;
  Cells cellsOf(const Site& site, uint32_t element) const;
  ByteMask changedBytes(uint32_t lane) const;
  Lanes screenUntilConflict(Lanes lanes, ShadowWord* words) const;
  void judgeSuspects(Lanes lanes) const;
  void checkLane(uint32_t lane, uint32_t threads) const;
  void dropOrderedReads();
  void recordDeferredReads();
  void record(const VariableShadow::DeferredRead& read, const uint32_t* elements) const;

  Strand& strand_;
  Group& group_;
  const Site& site_;
  const GroupVariable& variable_;
  VariableShadow& shadow_;
  const Register& index_;
  const Clock& clock_;
};

}  // namespace wavelane::interp
