#include "front/group_limits.h"

#include "support/diagnostic_kinds.h"

#include <fmt/core.h>

#include <algorithm>

namespace wavelane::front {
namespace {

constexpr uint64_t kMaxThreads = 1024;
constexpr uint32_t kMaxDepth = 64;
constexpr uint64_t kMaxDirect3DGroupMemory = 32768;
constexpr uint64_t kMaxVulkanGroupMemory = 65536;
constexpr uint64_t kMaxPrivateMemory = 1 << 29;

/// Gives the bytes of all the copies of a space's variables, and reports the variable that takes them past the limit.
uint64_t measure(const ir::Kernel& kernel, ir::Space space, uint64_t limit, Diagnostics& diagnostics) {
  const bool shared = space == ir::Space::GroupShared;
  const uint64_t copies = shared ? 1 : kernel.threadsPerGroup();
  uint64_t bytes = 0;
  const ir::Variable* excess = nullptr;
  for (const ir::Variable& variable : kernel.variables) {
    if (variable.space != space) continue;
    if (bytes <= limit) excess = &variable;
    bytes += copies * variable.count() * variable.components * byteSize(variable.type());
  }
  if (bytes > limit) {
    diagnostics.error(diag::Limit, excess->location,
                      fmt::format("with '{}', the group's memory is {} bytes, past the limit of {} for {} variables",
                                  excess->name.substr(0, excess->name.find('[')), bytes, limit,
                                  shared ? "groupshared" : "its threads' own"));
  }
  return bytes;
}

}  // namespace

void checkGroupSize(const Size3& size, Location location, Diagnostics& diagnostics, ir::MemoryModel rules) {
  const auto refuse = [&](std::string_view why) {
    diagnostics.error(diag::GroupSize, location, fmt::format("a group of {}x{}x{} {}", size[0], size[1], size[2], why));
  };
  if (std::ranges::min(size) == 0) {
    refuse("has no threads");
  } else if (std::ranges::max(size) > kMaxThreads || uint64_t{size[0]} * size[1] * size[2] > kMaxThreads) {
    refuse(fmt::format("is past the limit of {} threads", kMaxThreads));
  } else if (rules == ir::MemoryModel::Direct3D && size[2] > kMaxDepth) {
    refuse(fmt::format("is past the limit of {} along z", kMaxDepth));
  }
}

void measureGroupMemory(ir::Kernel& kernel, Diagnostics& diagnostics) {
  const bool isDirect3D = kernel.memoryModel == ir::MemoryModel::Direct3D;
  const uint64_t limit = isDirect3D ? kMaxDirect3DGroupMemory : kMaxVulkanGroupMemory;
  kernel.entry.groupSharedBytes = static_cast<uint32_t>(measure(kernel, ir::Space::GroupShared, limit, diagnostics));
  measure(kernel, ir::Space::Private, kMaxPrivateMemory, diagnostics);
}

}  // namespace wavelane::front
