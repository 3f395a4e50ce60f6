#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "driver/api/object.h"
#include "driver/descriptors/descriptor.h"

namespace wavelane::driver {

/// Where each binding of a set keeps its descriptors. Sets and pipeline layouts share it, as they may outlive its
/// handle.
struct SetLayout {
  struct Binding {
    uint32_t number = 0;
    VkDescriptorType type{};
    uint32_t count = 0;  ///< Bytes, for an inline uniform block.
    /// Its place among the set's descriptors, or its inline bytes.
    uint32_t first = 0;
    /// Its place among the set's dynamic offsets.
    uint32_t firstDynamic = 0;
    /// Each set says how many it has, up to `count`. Only the last binding may be so.
    bool countVaries = false;
    /// One for each element, or none.
    std::vector<Descriptor> immutableSamplers;

    bool isInline() const { return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK; }
    bool isDynamic() const {
      return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    }
  };

  explicit SetLayout(const VkDescriptorSetLayoutCreateInfo& info);

  /// Null if there is none of that number.
  const Binding* find(uint32_t number) const;
  /// Whether its bindings have the same numbers, types, counts and samplers.
  bool hasSameShape(const SetLayout& other) const;

  std::vector<Binding> bindings;  ///< In the order of their numbers.
  uint32_t dynamicCount = 0;
};

struct SetLayoutHandle : Handled<SetLayoutHandle, VkDescriptorSetLayout> {
  explicit SetLayoutHandle(const VkDescriptorSetLayoutCreateInfo& info) : layout(std::make_shared<SetLayout>(info)) {}

  const std::shared_ptr<const SetLayout> layout;
};

struct PipelineLayout : Handled<PipelineLayout, VkPipelineLayout> {
  explicit PipelineLayout(const VkPipelineLayoutCreateInfo& info);

  std::vector<std::shared_ptr<const SetLayout>> sets;
};

}  // namespace wavelane::driver
