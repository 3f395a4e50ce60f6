#pragma once

#include "runtime/gpu/variant.h"

namespace wavelane::gpu {

/// Machine code for one variant of a kernel.
struct Pipeline {
  Pipeline(const Context& context, const DeviceOptions& options, ir::Kernel kernel, const Variant& variant);

  struct Binding {
    spirv::Descriptor descriptor;
    VkDescriptorType type;
    ResourceInfo resource;  ///< As the module declares it.
  };

  std::vector<Binding> bindings;
  std::vector<uint32_t> tables;  ///< What the buffer of large constant tables holds, if there is one.
  std::vector<VkDescriptorPoolSize> descriptorCounts;  ///< By type.
  Owned<VkDescriptorSetLayout> setLayout;
  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> handle;
};

}  // namespace wavelane::gpu
