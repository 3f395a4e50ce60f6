#pragma once

#include <span>
#include <string>

#include "cli/outcome.h"

namespace wavelane::cli {

std::string toJunit(std::span<const Outcome> tests);

}  // namespace wavelane::cli
