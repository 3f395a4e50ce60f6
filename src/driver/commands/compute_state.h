#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "driver/descriptors/set.h"
#include "driver/physical/physical_device.h"

namespace wavelane::driver {

struct Pipeline;

/// What is bound for dispatches. Each dispatch that is recorded keeps a copy.
struct ComputeState {
  struct Set {
    std::shared_ptr<const SetContents> contents;
    std::vector<uint32_t> dynamicOffsets;
  };

  const Pipeline* pipeline = nullptr;
  std::array<Set, kMaxSets> sets;
  alignas(16) std::array<std::byte, kMaxPushConstantBytes> pushConstants{};
};

}  // namespace wavelane::driver
