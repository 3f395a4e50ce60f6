// Vulkan's handles are the addresses of our objects.
#pragma once

#include <vulkan/vk_icd.h>
#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <map>
#include <string>
#include <utility>

namespace wavelane::driver {

/// What every handle points at. The loader keeps its own pointer in the first word, so no object has virtual methods.
struct Object {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  VK_LOADER_DATA loaderData{ICD_LOADER_MAGIC};
  std::string name;                          ///< From vkSetDebugUtilsObjectNameEXT.
  std::map<uint64_t, uint64_t> privateData;  ///< By the serial number of the slot.
};

/// The base of the class `Self`, which stands behind handles of the type `Handle`.
template <class Self, class Handle>
struct Handled : Object {
  /// Null for VK_NULL_HANDLE.
  static Self* find(Handle handle) { return static_cast<Self*>(reinterpret_cast<Object*>(handle)); }
  static Self& from(Handle handle) { return *find(handle); }
  Handle handle() { return reinterpret_cast<Handle>(static_cast<Object*>(this)); }

  template <class... Arguments>
  static VkResult create(Handle* made, Arguments&&... arguments) {
    *made = (new Self(std::forward<Arguments>(arguments)...))->handle();
    return VK_SUCCESS;
  }

  /// Has the signature of vkDestroyBuffer and its kin.
  static void destroy(VkDevice, Handle handle, const VkAllocationCallbacks*) { delete find(handle); }
};

}  // namespace wavelane::driver
