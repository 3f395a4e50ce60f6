// Vulkan allows few allocations, and each is slow, so small resources share large blocks.
#pragma once

#include <cstddef>
#include <list>
#include <map>

#include "runtime/gpu/context.h"
#include "support/rounding.h"

namespace wavelane::gpu {

enum class Placement : uint8_t {
  Device,
  Staging,    ///< Host memory that the host reads quickly.
  Transient,  ///< The host writes it and the GPU reads it, so it is the GPU's own if that can be mapped.
};

/// Each keeps its memory.
struct RawBuffer {
  Owned<VkBuffer> handle;
  std::byte* mapped = nullptr;
};

class Allocator {
 public:
  explicit Allocator(const Context& context) : context_(context) {}

  RawBuffer createBuffer(VkDeviceSize bytes, Placement placement);
  Owned<VkImage> createImage(const VkImageCreateInfo& info);

 private:
  struct Block {
    Owned<VkDeviceMemory> memory;
    std::byte* mapped = nullptr;
    std::map<VkDeviceSize, VkDeviceSize> gaps;  ///< Sizes, by offset.
  };
  struct Piece;
  /// Images and buffers are kept apart, which meets bufferImageGranularity.
  struct Pool {
    std::list<std::weak_ptr<Block>> blocks;
    std::shared_ptr<Block> newest;  ///< Stays when it is empty.
  };

  std::shared_ptr<Piece> allocate(const VkMemoryRequirements& needs, Placement placement, bool image);
  std::shared_ptr<Block> newBlock(uint32_t type, VkDeviceSize bytes) const;
  uint32_t chooseType(uint32_t allowed, Placement placement) const;

  const Context& context_;
  std::map<std::pair<uint32_t, bool>, Pool> pools_;
};

}  // namespace wavelane::gpu
