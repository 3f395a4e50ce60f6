#pragma once

#include <span>
#include <vector>

#include "runtime/gpu/memory.h"

namespace wavelane::gpu {

/// Some of a mapped buffer.
struct Slice {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  std::byte* mapped = nullptr;
};

/// A command buffer, and all that must last until it has run.
class Batch {
 public:
  static constexpr VkDeviceSize kPageBytes = VkDeviceSize{256} << 10;

  /// With a command buffer of its own, unless it is given an application's.
  Batch(const Context& context, Allocator& allocator, VkCommandBuffer given = VK_NULL_HANDLE);

  /// Frees what it held, once it has run.
  void reset();
  void begin();
  void submit();
  /// Whether it has run.
  bool waitFor(uint64_t nanoseconds) const;

  VkCommandBuffer commands() const { return commands_; }
  /// Aligned for any use. What fits a page is cheap.
  Slice transient(VkDeviceSize bytes);
  /// `needs` has an entry for every type that any set has.
  VkDescriptorSet allocateSet(VkDescriptorSetLayout layout, std::span<const VkDescriptorPoolSize> needs);
  void keep(std::shared_ptr<const void> object) { kept_.push_back(std::move(object)); }

 private:
  RawBuffer newPage() const;
  Owned<VkDescriptorPool> newPool(std::span<const VkDescriptorPoolSize> needs) const;

  const Context& context_;
  Allocator& allocator_;
  Owned<VkCommandPool> commandPool_;
  VkCommandBuffer commands_;
  Owned<VkFence> fence_;
  std::vector<RawBuffer> pages_;
  VkDeviceSize transientBytes_ = 0;
  std::vector<Owned<VkDescriptorPool>> pools_;
  size_t pool_ = 0;
  std::vector<std::shared_ptr<const void>> kept_;
};

}  // namespace wavelane::gpu
