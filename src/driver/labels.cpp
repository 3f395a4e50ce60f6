// What an application attaches to objects: names, which findings show, and private data.
#include <atomic>

#include "driver/api/entry_points.h"
#include "driver/device.h"

namespace wavelane::driver {
namespace {

struct PrivateDataSlot : Handled<PrivateDataSlot, VkPrivateDataSlot> {
  /// A new slot may have the address of a destroyed one, but must not see its data.
  static inline std::atomic<uint64_t> count = 0;
  const uint64_t serial = count++;
};

/// Null for the types whose handles the loader makes.
Object* objectOf(VkObjectType type, uint64_t handle) {
  switch (type) {
    case VK_OBJECT_TYPE_INSTANCE:
    case VK_OBJECT_TYPE_PHYSICAL_DEVICE:
    case VK_OBJECT_TYPE_SURFACE_KHR:
    case VK_OBJECT_TYPE_DEBUG_REPORT_CALLBACK_EXT:
    case VK_OBJECT_TYPE_DEBUG_UTILS_MESSENGER_EXT: return nullptr;
    default: return reinterpret_cast<Object*>(handle);
  }
}

VkResult SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT* info) {
  const std::lock_guard lock(Device::from(device).labels);
  Object* object = objectOf(info->objectType, info->objectHandle);
  if (object != nullptr) object->name = info->pObjectName != nullptr ? info->pObjectName : "";
  return VK_SUCCESS;
}

VkResult CreatePrivateDataSlot(VkDevice, const VkPrivateDataSlotCreateInfo*, const VkAllocationCallbacks*,
                               VkPrivateDataSlot* made) {
  return PrivateDataSlot::create(made);
}

VkResult SetPrivateData(VkDevice device, VkObjectType type, uint64_t handle, VkPrivateDataSlot slot, uint64_t data) {
  const std::lock_guard lock(Device::from(device).labels);
  objectOf(type, handle)->privateData[PrivateDataSlot::from(slot).serial] = data;
  return VK_SUCCESS;
}

void GetPrivateData(VkDevice device, VkObjectType type, uint64_t handle, VkPrivateDataSlot slot, uint64_t* data) {
  const std::lock_guard lock(Device::from(device).labels);
  const std::map<uint64_t, uint64_t>& all = objectOf(type, handle)->privateData;
  const auto found = all.find(PrivateDataSlot::from(slot).serial);
  *data = found != all.end() ? found->second : 0;
}

}  // namespace

EntryPoints labelEntryPoints() {
  return {ENTRY_POINT(SetDebugUtilsObjectNameEXT), ENTRY_POINT(CreatePrivateDataSlot),
          ENTRY_POINT_AS(DestroyPrivateDataSlot, PrivateDataSlot::destroy), ENTRY_POINT(SetPrivateData),
          ENTRY_POINT(GetPrivateData),
          // These are for debuggers.
          NOTHING_TO_DO(SetDebugUtilsObjectTagEXT), NOTHING_TO_DO(QueueBeginDebugUtilsLabelEXT),
          NOTHING_TO_DO(QueueEndDebugUtilsLabelEXT), NOTHING_TO_DO(QueueInsertDebugUtilsLabelEXT),
          NOTHING_TO_DO(CmdBeginDebugUtilsLabelEXT), NOTHING_TO_DO(CmdEndDebugUtilsLabelEXT),
          NOTHING_TO_DO(CmdInsertDebugUtilsLabelEXT)};
}

}  // namespace wavelane::driver
