#include "runtime/gpu/queue/batch.h"

#include <algorithm>

namespace wavelane::gpu {
namespace {

constexpr uint32_t kSetsInPool = 128;
constexpr uint32_t kDescriptorsOfEachType = 512;
constexpr VkDeviceSize kTransientAlignment = 256;

}  // namespace

Batch::Batch(const Context& context, Allocator& allocator, VkCommandBuffer given)
    : context_(context), allocator_(allocator), commands_(given) {
  if (given != VK_NULL_HANDLE) return;
  const Api& api = context.api;
  constexpr const char* kDoing = "making a command buffer";
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, context.queueFamily};
  commandPool_ = context.make(api.CreateCommandPool, api.DestroyCommandPool, pool, kDoing);
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, commandPool_.get(),
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(api.AllocateCommandBuffers(context.device, &one, &commands_), kDoing);
  fence_ =
      context.make(api.CreateFence, api.DestroyFence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, kDoing);
}

void Batch::reset() {
  const Api& api = context_.api;
  VkFence fence = fence_.get();
  check(api.ResetFences(context_.device, 1, &fence), "resetting a fence");
  check(api.ResetCommandPool(context_.device, commandPool_.get(), 0), "resetting a command buffer");
  for (const auto& pool : pools_) api.ResetDescriptorPool(context_.device, pool.get(), 0);
  pool_ = 0;
  if (pages_.size() > 1) pages_.resize(1);
  transientBytes_ = 0;
  kept_.clear();
}

void Batch::begin() {
  const VkCommandBufferBeginInfo once{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(context_.api.BeginCommandBuffer(commands_, &once), "recording work");
}

void Batch::submit() {
  check(context_.api.EndCommandBuffer(commands_), "recording work");
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  check(context_.api.QueueSubmit(context_.queue, 1, &info, fence_.get()), "submitting work");
}

bool Batch::waitFor(uint64_t nanoseconds) const {
  VkFence fence = fence_.get();
  const VkResult result = context_.api.WaitForFences(context_.device, 1, &fence, VK_TRUE, nanoseconds);
  check(result, "running work");
  return result == VK_SUCCESS;
}

RawBuffer Batch::newPage() const {
  try {
    return allocator_.createBuffer(kPageBytes, Placement::Transient);
  } catch (const DeviceError&) {
    // Often only 256 MB of a GPU's memory can be mapped, and every process competes for it.
    return allocator_.createBuffer(kPageBytes, Placement::Staging);
  }
}

Slice Batch::transient(VkDeviceSize bytes) {
  if (bytes > kPageBytes) {
    const RawBuffer own = allocator_.createBuffer(bytes, Placement::Staging);
    keep(own.handle);
    return {own.handle.get(), 0, own.mapped};
  }
  if (transientBytes_ % kPageBytes + bytes > kPageBytes) {
    transientBytes_ = roundUp(transientBytes_, kPageBytes);
  }
  const size_t page = transientBytes_ / kPageBytes;
  const VkDeviceSize offset = transientBytes_ % kPageBytes;
  if (page == pages_.size()) pages_.push_back(newPage());
  transientBytes_ += roundUp(bytes, kTransientAlignment);
  return {pages_[page].handle.get(), offset, pages_[page].mapped + offset};
}

Owned<VkDescriptorPool> Batch::newPool(std::span<const VkDescriptorPoolSize> needs) const {
  std::vector<VkDescriptorPoolSize> sizes;
  for (const auto [type, count] : needs) sizes.push_back({type, count + kDescriptorsOfEachType});
  const VkDescriptorPoolCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr,     0, kSetsInPool,
                                        static_cast<uint32_t>(sizes.size()),           sizes.data()};
  return context_.make(context_.api.CreateDescriptorPool, context_.api.DestroyDescriptorPool, info,
                       "binding resources");
}

VkDescriptorSet Batch::allocateSet(VkDescriptorSetLayout layout, std::span<const VkDescriptorPoolSize> needs) {
  for (;; ++pool_) {
    const bool fresh = pool_ == pools_.size();
    if (fresh) pools_.push_back(newPool(needs));
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pools_[pool_].get(),
                                           1, &layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    const VkResult result = context_.api.AllocateDescriptorSets(context_.device, &info, &set);
    if (result == VK_SUCCESS) return set;
    if (fresh) check(result, "binding resources");
  }
}

}  // namespace wavelane::gpu
