// How many threads can run at once.
#pragma once

#include <optional>
#include <string>

namespace wavelane::process {

/// The cores in the process's affinity mask, or fewer if its cgroup's quota pays for fewer. At least 1.
unsigned usableCores();

/// The tightest CPU quota of the process's cgroup and of those around it, rounded up to whole cores. It knows both
/// versions of cgroups. Every path that it reads starts with `root`.
std::optional<unsigned> quotaInCores(const std::string& root = "");

/// Lets this thread run on all of the process's cores, though the thread that started it may be pinned to one.
void useAllCores();

}  // namespace wavelane::process
