// Formats and samplers, in the words that job files and Python share.
#pragma once

#include "job/node.h"
#include "wavelane/format.h"
#include "wavelane/sampler.h"

namespace wavelane::job {

Format parseFormat(const Node& node);
bool describesSampler(const Node& node);
Sampler parseSampler(const Node& node);

}  // namespace wavelane::job
