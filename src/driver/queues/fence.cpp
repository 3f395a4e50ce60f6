#include "driver/queues/fence.h"

#include <algorithm>
#include <span>

#include "driver/api/entry_points.h"
#include "driver/device.h"

namespace wavelane::driver {
namespace {

bool isSignalled(VkFence fence) { return Fence::from(fence).isSignalled; }

VkResult CreateFence(VkDevice, const VkFenceCreateInfo* info, const VkAllocationCallbacks*, VkFence* made) {
  return Fence::create(made, (info->flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0);
}

VkResult ResetFences(VkDevice device, uint32_t count, const VkFence* fences) {
  Device::from(device).signals.locked([&] {
    for (const VkFence fence : std::span(fences, count)) Fence::from(fence).isSignalled = false;
  });
  return VK_SUCCESS;
}

VkResult GetFenceStatus(VkDevice device, VkFence fence) {
  return Device::from(device).signals.poll([&] { return isSignalled(fence); });
}

VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence* handles, VkBool32 forAll, uint64_t timeout) {
  const std::span fences(handles, count);
  const auto isOver = [&] {
    return forAll != VK_FALSE ? std::ranges::all_of(fences, isSignalled) : std::ranges::any_of(fences, isSignalled);
  };
  return Device::from(device).signals.wait(isOver, timeout);
}

}  // namespace

EntryPoints fenceEntryPoints() {
  return {ENTRY_POINT(CreateFence), ENTRY_POINT_AS(DestroyFence, Fence::destroy), ENTRY_POINT(ResetFences),
          ENTRY_POINT(GetFenceStatus), ENTRY_POINT(WaitForFences)};
}

}  // namespace wavelane::driver
