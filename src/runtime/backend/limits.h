#pragma once

#include <string_view>

#include "support/refuse.h"
#include "wavelane/reflection.h"

namespace wavelane::runtime {

inline constexpr uint32_t kMaxGroups = 65535;

/// Whether there is any group to run. Throws InputError for too many.
inline bool checkGroupCounts(const Size3& groups, std::string_view entryPoint) {
  for (size_t axis = 0; axis < 3; ++axis) {
    if (groups[axis] <= kMaxGroups) continue;
    refuse("'{}' is dispatched with {} groups along {}; Direct3D allows {}", entryPoint, groups[axis], "xyz"[axis],
           kMaxGroups);
  }
  return groups[0] != 0 && groups[1] != 0 && groups[2] != 0;
}

}  // namespace wavelane::runtime
