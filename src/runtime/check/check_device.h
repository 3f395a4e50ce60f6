// What the check device offers the Vulkan driver, beyond a Backend.
#pragma once

#include "back/interp/memory/surroundings.h"
#include "runtime/backend/backend.h"

namespace wavelane::runtime {

/// For the dispatches that follow, on a device from openCheck(). It may be null.
void setSurroundings(Backend& check, interp::Surroundings* surroundings);

}  // namespace wavelane::runtime
