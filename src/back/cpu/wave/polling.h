// Loops that may be waiting for another wave.
//
// A GPU runs a group's waves side by side, so one can spin until another sets a flag or frees a lock. A core runs them
// in turn, and would spin for ever. A kernel with such a loop is therefore compiled as resumable code: it runs one wave
// and returns at each barrier, and whenever a polling loop makes no headway. See dispatch/waiting_runner.cpp.
//
// To take a loop for a polling one is always safe, and costs some speed.
#pragma once

#include <vector>

#include "ir/ir.h"

namespace wavelane::cpu {

bool hasPollingLoop(const ir::Kernel& kernel);

/// Whether a polling loop stands in a function, or calls one. addPolls needs all of such a loop inlined.
bool pollsThroughFunction(const ir::Kernel& kernel);

/// A function that stays one cannot suspend, and a loop that calls it cannot see what it reads. So it must hold no
/// barrier, and no read that is meant to see other threads' writes.
bool mayStayInFunction(const ir::Kernel& kernel, const std::vector<uint32_t>& uses, const ir::Inst& inst);

/// Ends each turn of a polling loop with a Poll, which says whether that turn differed from the one before.
///
/// What a turn does follows from its active lanes, from what it loads, and from the loop's parameters. If none of them
/// has changed, neither will the next turn, until another wave writes. They are compared by a hash. A parameter that
/// decides nothing inside the loop, such as a count of tries, is left out.
void addPolls(ir::Kernel& kernel);

}  // namespace wavelane::cpu
