#pragma once

#include "driver/api/object.h"

namespace wavelane::driver {

struct Fence : Handled<Fence, VkFence> {
  explicit Fence(bool startsSignalled) : isSignalled(startsSignalled) {}

  bool isSignalled;  ///< Under the device's Signals.
};

}  // namespace wavelane::driver
