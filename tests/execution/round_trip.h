#pragma once

#include "wavelane/device.h"

namespace wavelane::execution {

/// Makes a new device pass each kernel through the SPIR-V writer and reader before it loads it.
void addRoundTrip(const Device& device);

}  // namespace wavelane::execution
