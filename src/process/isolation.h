#pragma once

#include <functional>

namespace wavelane::process {

/// Does work that soon ends, such as compiling, apart from whatever the host has done to the thread: on a large stack,
/// with standard floats and the C locale, and with any fork delayed. See DelayFork for what it must not wait for.
void isolated(const std::function<void()>& work);

}  // namespace wavelane::process
