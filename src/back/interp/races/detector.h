// Race detection, in two stages.
//
// The first run of a dispatch *screens* every access against one shadow word (shadow_word.h). That is quick, and finds
// every cell that has a race; but a word cannot tell who made the earlier access, or always whether something orders
// it. So a conflict only makes its cell a suspect (suspects.h).
//
// If there are suspects, the dispatch is undone and runs again on one thread. That run keeps a history of the accesses
// to each suspect, and *judges* each new one against it by the whole happens-before order (happens_before.h). Only this
// stage reports races, so each has both its sides.
#pragma once

#include "back/interp/machine/machine.h"

namespace wavelane::interp {

/// For the first stage: whether flags are sure to order all that the word `earlier` summarises before this access.
bool isHandedOver(Group& group, const Site& site, Conflict conflict, ShadowWord earlier);

/// The second stage, for one lane that stands for `threads` threads. Reports the worst race on any of the cells.
/// `changed` holds the bytes that a store is about to change.
void judge(Strand& strand, const Site& site, uint32_t lane, const Cells& cells, ByteMask changed, uint32_t threads);

/// After the second stage: adds the conflicts that were left out to the counts of their instructions' races.
void countLeftOut(const Suspects& suspects, Log& log);

}  // namespace wavelane::interp
