// How many threads can run at once.
#pragma once

namespace wavelane::process {

/// The cores in the process's affinity mask, or fewer if its cgroup's quota pays for fewer. At least 1.
unsigned usableCores();

/// Lets this thread run on all of the process's cores, though the thread that started it may be pinned to one.
void useAllCores();

}  // namespace wavelane::process
