#pragma once

#include <string_view>

#include "wavelane/device.h"

namespace wavelane::runtime {

/// A variable's value, which is empty if it is not set.
std::string_view environment(const char* variable);
/// Whether it is 1. Throws InputError unless it is that, 0 or empty.
bool isOn(const char* variable);

/// Fills in what the environment sets, and checks the result.
DeviceOptions withEnvironment(DeviceOptions options);

}  // namespace wavelane::runtime
