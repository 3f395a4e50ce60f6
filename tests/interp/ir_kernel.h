#pragma once

#include <cstdint>
#include <string>

#include "ir/barrier.h"

namespace wavelane::interp {

inline constexpr uint32_t kIrGroups = 2;
inline constexpr uint32_t kIrGroupSize = 8;
inline constexpr uint32_t kIrWaveSize = 4;

/// Runs IR text as a kernel's body, and says whether it has a race that is an error. The body has these to use:
/// - zeroed buffers of 64 words: @b, which is coherent, @plain and @out;
/// - a groupshared array $s[] of a zero for each thread, and a private variable $sum;
/// - %lane, %group and %id, and %base, which is the id of its group's first thread.
bool races(const std::string& body, ir::MemoryModel model = ir::MemoryModel::Glsl);

}  // namespace wavelane::interp
