// A driver may allow only 4,000 samplers at a time, so equal ones are shared.
#pragma once

#include <vector>

#include "runtime/gpu/context.h"
#include "wavelane/sampler.h"

namespace wavelane::gpu {

/// Vulkan's name for the border, if it has one.
std::optional<VkBorderColor> borderOf(const Sampler& sampler);

class Samplers {
 public:
  explicit Samplers(const Context& context) : context_(context) {}

  /// It neither compares nor reduces, and is held to the device's limits. Where that matters, the shader samples in
  /// code.
  Owned<VkSampler> get(const Sampler& sampler);

 private:
  struct Entry {
    Sampler state;
    std::weak_ptr<VkSampler_T> handle;
  };

  const Context& context_;
  std::vector<Entry> live_;
};

}  // namespace wavelane::gpu
