#include "runtime/gpu/memory.h"

#include <fmt/core.h>

#include <algorithm>

namespace wavelane::gpu {
namespace {

constexpr VkDeviceSize kBlockBytes = VkDeviceSize{64} << 20;
constexpr VkDeviceSize kMappedBlockBytes = VkDeviceSize{4} << 20;
/// So that alignment leaves few slivers among the gaps.
constexpr VkDeviceSize kGrain = 256;

constexpr VkMemoryPropertyFlags kMapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

/// The object is destroyed before its memory is given back.
template <class Handle>
Owned<Handle> withMemory(Owned<Handle> object, std::shared_ptr<void> memory) {
  struct Both {
    std::shared_ptr<void> memory;
    Owned<Handle> object;
  };
  const auto both = std::make_shared<Both>(Both{std::move(memory), std::move(object)});
  return Owned<Handle>(both, both->object.get());
}

}  // namespace

struct Allocator::Piece {
  /// Null if no gap is large enough.
  static std::shared_ptr<Piece> cut(const std::shared_ptr<Block>& block, VkDeviceSize bytes, VkDeviceSize alignment) {
    for (const auto& gap : block->gaps) {
      const auto [start, size] = gap;
      const VkDeviceSize offset = roundUp(start, alignment);
      if (offset + bytes > start + size) continue;
      block->gaps.erase(start);
      if (offset != start) block->gaps[start] = offset - start;
      if (offset + bytes != start + size) block->gaps[offset + bytes] = start + size - offset - bytes;
      return std::shared_ptr<Piece>(new Piece{block, offset, bytes});
    }
    return nullptr;
  }

  /// Becomes a gap, and joins the gaps that touch it.
  ~Piece() {
    auto& gaps = block->gaps;
    const auto gap = gaps.emplace(offset, bytes).first;
    const auto joinNext = [&](auto first) {
      const auto second = std::next(first);
      if (second == gaps.end() || first->first + first->second != second->first) return;
      first->second += second->second;
      gaps.erase(second);
    };
    joinNext(gap);
    if (gap != gaps.begin()) joinNext(std::prev(gap));
  }

  std::shared_ptr<Block> block;
  VkDeviceSize offset;
  VkDeviceSize bytes;
};

uint32_t Allocator::chooseType(uint32_t allowed, Placement placement) const {
  const VkMemoryPropertyFlags needed = placement == Placement::Device ? 0 : kMapped;
  const VkMemoryPropertyFlags liked =
      placement == Placement::Staging ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  const VkPhysicalDeviceMemoryProperties& memory = context_.properties.memory;
  for (const VkMemoryPropertyFlags wanted : {needed | liked, needed}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    }
  }
  context_.lacks(placement == Placement::Device ? "memory for resources" : "memory that the host can map");
}

std::shared_ptr<Allocator::Block> Allocator::newBlock(uint32_t type, VkDeviceSize bytes) const {
  const Api& api = context_.api;
  const VkPhysicalDeviceMemoryProperties& memory = context_.properties.memory;
  const VkDeviceSize heapBytes = memory.memoryHeaps[memory.memoryTypes[type].heapIndex].size;
  context_.requireAtMost(bytes, std::min(heapBytes, context_.properties.of11.maxMemoryAllocationSize),
                         "bytes in one resource");
  const VkMemoryAllocateFlagsInfo addressable{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                              VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  context_.features.of12.bufferDeviceAddress ? &addressable : nullptr, bytes, type};
  const std::string doing = fmt::format("allocating {} MB", divideUp(bytes, 1 << 20));
  return std::make_shared<Block>(
      Block{context_.make(api.AllocateMemory, api.FreeMemory, info, doing.c_str()), nullptr, {{0, bytes}}});
}

std::shared_ptr<Allocator::Piece> Allocator::allocate(const VkMemoryRequirements& needs, Placement placement,
                                                      bool image) {
  const uint32_t type = chooseType(needs.memoryTypeBits, placement);
  const VkDeviceSize bytes = roundUp(needs.size, kGrain);
  const VkDeviceSize blockBytes = placement == Placement::Device ? kBlockBytes : kMappedBlockBytes;
  if (bytes > blockBytes / 2) return Piece::cut(newBlock(type, bytes), bytes, 1);

  Pool& pool = pools_[{type, image}];
  pool.blocks.remove_if([](const std::weak_ptr<Block>& block) { return block.expired(); });
  for (const std::weak_ptr<Block>& block : pool.blocks) {
    if (auto piece = Piece::cut(block.lock(), bytes, needs.alignment)) return piece;
  }
  pool.newest = newBlock(type, blockBytes);
  pool.blocks.push_front(pool.newest);
  return Piece::cut(pool.newest, bytes, 1);
}

RawBuffer Allocator::createBuffer(VkDeviceSize bytes, Placement placement) {
  const Api& api = context_.api;
  VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .size = roundUp(std::max<VkDeviceSize>(bytes, 1), 4),
                          .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                   VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                   VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                                   VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
  if (context_.features.of12.bufferDeviceAddress) info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  Owned<VkBuffer> buffer = context_.make(api.CreateBuffer, api.DestroyBuffer, info, "making a buffer");
  VkMemoryRequirements needs;
  api.GetBufferMemoryRequirements(context_.device, buffer.get(), &needs);
  const std::shared_ptr<Piece> piece = allocate(needs, placement, false);
  Block& block = *piece->block;
  check(api.BindBufferMemory(context_.device, buffer.get(), block.memory.get(), piece->offset), "making a buffer");
  if (placement == Placement::Device) return {withMemory<VkBuffer>(std::move(buffer), piece)};
  if (block.mapped == nullptr) {
    check(api.MapMemory(context_.device, block.memory.get(), 0, VK_WHOLE_SIZE, 0,
                        reinterpret_cast<void**>(&block.mapped)),
          "mapping memory");
  }
  return {withMemory<VkBuffer>(std::move(buffer), piece), block.mapped + piece->offset};
}

Owned<VkImage> Allocator::createImage(const VkImageCreateInfo& info) {
  const Api& api = context_.api;
  Owned<VkImage> image = context_.make(api.CreateImage, api.DestroyImage, info, "making a texture");
  VkMemoryRequirements needs;
  api.GetImageMemoryRequirements(context_.device, image.get(), &needs);
  const std::shared_ptr<Piece> piece = allocate(needs, Placement::Device, true);
  check(api.BindImageMemory(context_.device, image.get(), piece->block->memory.get(), piece->offset),
        "making a texture");
  return withMemory<VkImage>(std::move(image), piece);
}

}  // namespace wavelane::gpu
