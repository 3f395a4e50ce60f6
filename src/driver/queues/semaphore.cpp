#include "driver/queues/semaphore.h"

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/device.h"

namespace wavelane::driver {
namespace {

VkResult CreateSemaphore(VkDevice, const VkSemaphoreCreateInfo* info, const VkAllocationCallbacks*, VkSemaphore* made) {
  const auto* type = findInChain<VkSemaphoreTypeCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  const bool isBinary = type == nullptr || type->semaphoreType == VK_SEMAPHORE_TYPE_BINARY;
  return Semaphore::create(made, isBinary, isBinary ? 0 : type->initialValue);
}

VkResult GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t* value) {
  return Device::from(device).signals.poll([&] {
    *value = Semaphore::from(semaphore).value;
    return true;
  });
}

VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
  const uint32_t needed = (info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) != 0 ? 1 : info->semaphoreCount;
  const auto isOver = [&] {
    uint32_t reached = 0;
    for (uint32_t index = 0; index < info->semaphoreCount; ++index) {
      if (SemaphoreUse{Semaphore::find(info->pSemaphores[index]), info->pValues[index]}.isReached()) ++reached;
    }
    return reached >= needed;
  };
  return Device::from(device).signals.wait(isOver, timeout);
}

VkResult SignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo* info) {
  Device::from(device).signals.change([&] { Semaphore::from(info->semaphore).value = info->value; });
  return VK_SUCCESS;
}

}  // namespace

EntryPoints semaphoreEntryPoints() {
  return {ENTRY_POINT(CreateSemaphore), ENTRY_POINT_AS(DestroySemaphore, Semaphore::destroy),
          ENTRY_POINT(GetSemaphoreCounterValue), ENTRY_POINT(WaitSemaphores), ENTRY_POINT(SignalSemaphore)};
}

}  // namespace wavelane::driver
