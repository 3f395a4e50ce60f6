#pragma once

#include <memory>

#include "driver/observer.h"

namespace wavelane::driver {

/// The observer that does what the device's settings ask: it reports, profiles, captures, and on `check` follows
/// barriers and marks new memory. On `cpu` with no such setting, it only passes on what shaders print and assert.
std::unique_ptr<Observer> makeInspector(Device& device);

}  // namespace wavelane::driver
