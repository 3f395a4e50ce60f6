// A pool takes its sets from the heap. Many drivers let a pool give more descriptors than it was made for, and
// applications have come to rely on that, so only the number of sets is limited.
#include "driver/api/pool.h"

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/descriptors/set.h"

namespace wavelane::driver {
namespace {

struct DescriptorPool : Handled<DescriptorPool, VkDescriptorPool> {
  explicit DescriptorPool(const VkDescriptorPoolCreateInfo& info) : maxSets(info.maxSets) {}

  const uint32_t maxSets;
  Pool<DescriptorSet, VkDescriptorSet> sets;
};

VkResult CreateDescriptorPool(VkDevice, const VkDescriptorPoolCreateInfo* info, const VkAllocationCallbacks*,
                              VkDescriptorPool* made) {
  return DescriptorPool::create(made, *info);
}

VkResult ResetDescriptorPool(VkDevice, VkDescriptorPool pool, VkDescriptorPoolResetFlags) {
  DescriptorPool::from(pool).sets.members.clear();
  return VK_SUCCESS;
}

VkResult AllocateDescriptorSets(VkDevice, const VkDescriptorSetAllocateInfo* info, VkDescriptorSet* made) {
  DescriptorPool& pool = DescriptorPool::from(info->descriptorPool);
  const auto* counts = findInChain<VkDescriptorSetVariableDescriptorCountAllocateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
  pool.sets.allocate({made, info->descriptorSetCount}, [&](size_t index) {
    if (pool.sets.members.size() >= pool.maxSets) throw Failure(VK_ERROR_OUT_OF_POOL_MEMORY);
    const bool hasCount = counts != nullptr && index < counts->descriptorSetCount;
    return std::make_unique<DescriptorSet>(SetLayoutHandle::from(info->pSetLayouts[index]).layout,
                                           hasCount ? counts->pDescriptorCounts[index] : 0);
  });
  return VK_SUCCESS;
}

VkResult FreeDescriptorSets(VkDevice, VkDescriptorPool pool, uint32_t count, const VkDescriptorSet* sets) {
  DescriptorPool::from(pool).sets.free({sets, count});
  return VK_SUCCESS;
}

}  // namespace

EntryPoints descriptorPoolEntryPoints() {
  return {ENTRY_POINT(CreateDescriptorPool), ENTRY_POINT_AS(DestroyDescriptorPool, DescriptorPool::destroy),
          ENTRY_POINT(ResetDescriptorPool), ENTRY_POINT(AllocateDescriptorSets), ENTRY_POINT(FreeDescriptorSets)};
}

}  // namespace wavelane::driver
