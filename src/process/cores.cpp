#include "process/cores.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>

#include "process/cgroups.h"

namespace wavelane::process {
namespace {

/// Room for 8,192 cores, which is the most that Linux supports.
using Mask = std::array<cpu_set_t, 8>;

std::optional<Mask> processMask() {
  Mask mask;
  if (sched_getaffinity(getpid(), sizeof mask, mask.data()) != 0) return std::nullopt;
  return mask;
}

}  // namespace

unsigned usableCores() {
  const std::optional<Mask> mask = processMask();
  const unsigned allowed = mask ? CPU_COUNT_S(sizeof *mask, mask->data()) : 1;
  return std::min(allowed, quotaInCores().value_or(allowed));
}

void useAllCores() {
  if (const std::optional<Mask> mask = processMask()) sched_setaffinity(0, sizeof *mask, mask->data());
}

}  // namespace wavelane::process
