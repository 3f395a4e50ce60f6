#pragma once

#include <span>
#include <string>

#include "outcome/outcome.h"

namespace wavelane {

std::string toJunit(std::span<const Outcome> tests);

}  // namespace wavelane
