#pragma once

#include <cstdint>

namespace wavelane::ir {

/// No buffer reaches this byte, so an access at this offset is out of range. It is aligned for any access.
inline constexpr uint32_t kPastAnyBuffer = 0x7ffff000;

}  // namespace wavelane::ir
