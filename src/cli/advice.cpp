#include "cli/advice.h"

#include <fmt/core.h>

namespace wavelane::cli {

std::vector<std::string> adviceFor(const EntryPointInfo& entry) {
  constexpr uint32_t kMobileThreads = 256;
  constexpr uint32_t kHalfOfGroupShared = 16384;
  const uint32_t threads = entry.groupSize[0] * entry.groupSize[1] * entry.groupSize[2];
  std::vector<std::string> advice;
  if (threads % 32 != 0) {
    advice.push_back(
        fmt::format("a group size of {} is no multiple of 32 or 64, so lanes of a GPU's waves stay idle", threads));
  } else if (threads % 64 != 0) {
    advice.push_back(fmt::format(
        "a group size of {} is no multiple of 64, so lanes stay idle on a GPU whose waves are that wide", threads));
  }
  if (threads > kMobileThreads) {
    advice.push_back(
        fmt::format("a group size of {} is beyond the {} that mobile GPUs commonly allow", threads, kMobileThreads));
  }
  if (entry.groupSharedBytes > kHalfOfGroupShared) {
    advice.push_back(
        fmt::format("{} bytes of groupshared memory are over 16 KB, so a GPU's multiprocessor may fit only one group",
                    entry.groupSharedBytes));
  }
  return advice;
}

}  // namespace wavelane::cli
