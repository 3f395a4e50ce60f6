#include "front/group_limits.h"

#include <fmt/core.h>

#include <algorithm>

namespace wavelane::front {
namespace {

constexpr uint64_t kMaxThreads = 1024;
constexpr uint32_t kMaxDepth = 64;
constexpr uint64_t kMaxGroupMemory = 32768;

}  // namespace

void checkGroupSize(const Size3& size, Location location, Diagnostics& diagnostics) {
  const auto refuse = [&](std::string_view why) {
    diagnostics.error(location, fmt::format("a group of {}x{}x{} {}", size[0], size[1], size[2], why));
  };
  if (std::ranges::min(size) == 0) {
    refuse("has no threads");
  } else if (std::ranges::max(size) > kMaxThreads || uint64_t{size[0]} * size[1] * size[2] > kMaxThreads) {
    refuse(fmt::format("is past the limit of {} threads", kMaxThreads));
  } else if (size[2] > kMaxDepth) {
    refuse(fmt::format("is past the limit of {} along z", kMaxDepth));
  }
}

void measureGroupMemory(ir::Kernel& kernel, Diagnostics& diagnostics) {
  uint64_t bytes = 0;
  const ir::Variable* excess = nullptr;
  for (const ir::Variable& variable : kernel.variables) {
    if (variable.space != ir::Space::GroupShared) continue;
    if (bytes <= kMaxGroupMemory) excess = &variable;
    bytes += uint64_t{variable.count()} * variable.components * byteSize(variable.type());
  }
  if (bytes > kMaxGroupMemory) {
    diagnostics.error(excess->location, fmt::format("with '{}', the group's memory is {} bytes, past the limit of {} for groupshared variables",
      excess->name.substr(0, excess->name.find('[')), bytes, kMaxGroupMemory));
  }
  kernel.entry.groupSharedBytes = static_cast<uint32_t>(bytes);
}

}  // namespace wavelane::front
