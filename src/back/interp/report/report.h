#pragma once

#include "back/interp/races/shadow.h"
#include "back/interp/report/log.h"
#include "wavelane/finding.h"

namespace wavelane::interp {

/// Puts a run's log into words, in the order in which things first happened.
Report writeReport(const Program& program, const host::Dispatch& dispatch, const Shadow& shadow, const Log& log);

}  // namespace wavelane::interp
