#pragma once

#include <string>

#include "job/plan.h"

namespace wavelane::bench {

/// What another runner needs in order to do a job, as JSON: its resources, whose first contents go to files in the
/// folder, and its steps with every name resolved, every repeat unrolled and every constant packed.
std::string describe(const job::Plan& plan, const std::string& folder);

}  // namespace wavelane::bench
