// --in, --out, --set and the other options that change a job.
#pragma once

#include <string>
#include <vector>

#include "cli/arguments.h"
#include "job/job.h"

namespace wavelane::cli {

/// The resources that the options describe, which a job need not have already.
std::vector<std::string> describedResources(const Arguments& arguments);
/// Those of --in, and those of --out and --print.
std::vector<std::string> inputResources(const Arguments& arguments);
std::vector<std::string> outputResources(const Arguments& arguments);

/// The job has a resource for each name that they use.
void applyOptions(const Arguments& arguments, job::Job& job);

/// From "4,2" or "4x2".
Size3 sizesIn(std::string_view key, std::string_view text);

}  // namespace wavelane::cli
