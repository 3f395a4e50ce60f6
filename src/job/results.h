// What a job asks for once its steps have run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/runner.h"

namespace wavelane::job {

/// One message for each expectation that is not met.
std::vector<Diagnostic> checkExpectations(const Runner& runner);
/// Writes all of the job's files, or none. The results of a run that `failed` do not replace what the job reads; there
/// is a note for each file that is spared.
std::vector<Diagnostic> saveOutputs(const Runner& runner, bool failed);
std::string printOutputs(const Runner& runner);

/// Runs two runners of one plan step by step, and describes the first step after which they disagree. Without a
/// tolerance, floats and normalised texels may differ as two correct devices' do. Elements that a step appends may
/// come in any order.
std::optional<Diagnostic> findDisagreement(Runner& first, const std::string& firstName, Runner& second,
                                           const std::string& secondName, std::optional<double> tolerance);

}  // namespace wavelane::job
