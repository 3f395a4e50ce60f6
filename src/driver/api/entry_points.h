// Each part of the driver writes its Vulkan commands as plain functions that may throw, named without the "vk", and
// lists them for the loader:
//
//   EntryPoints bufferEntryPoints() { return {ENTRY_POINT(CreateBuffer), ENTRY_POINT_AS(DestroyBuffer, destroy)}; }
//
// A command that an extension has under another suffix, such as vkBindBufferMemory2KHR, is listed once, by its core
// name. physical/offer.cpp says which extension brings which names.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>
#include <type_traits>
#include <vector>

#include "driver/api/failure.h"

namespace wavelane::driver {

struct EntryPoint {
  std::string_view name;
  PFN_vkVoidFunction function;
};

using EntryPoints = std::vector<EntryPoint>;

/// A vkCmd function has no result, so vkEndCommandBuffer gives its failure.
void failRecording(VkCommandBuffer commandBuffer, VkResult result) noexcept;

/// `call` is the function, but throws nothing.
template <auto Function>
struct Guarded;

template <class Result, class First, class... Rest, Result (*Function)(First, Rest...)>
struct Guarded<Function> {
  static VKAPI_ATTR Result VKAPI_CALL call(First first, Rest... rest) {
    try {
      return Function(first, rest...);
    } catch (const std::exception&) {
      [[maybe_unused]] const VkResult result = explainFailure();
      if constexpr (std::is_same_v<Result, VkResult>) {
        return result;
      } else if constexpr (std::is_same_v<First, VkCommandBuffer>) {
        return failRecording(first, result);
      } else {
        return Result();
      }
    }
  }
};

/// `call` has the signature of a command, and does nothing. Its result is zero, which is VK_SUCCESS or VK_FALSE.
template <class Pointer>
struct NothingToDo;

template <class Result, class... Arguments>
struct NothingToDo<Result (*)(Arguments...)> {
  static Result call(Arguments...) { return Result(); }
};

template <class Pointer>
EntryPoint entryPoint(std::string_view name, std::type_identity_t<Pointer> function) {
  return {name, reinterpret_cast<PFN_vkVoidFunction>(function)};
}

#define ENTRY_POINT_AS(Name, function) entryPoint<PFN_vk##Name>("vk" #Name, Guarded<function>::call)
#define ENTRY_POINT(Name) ENTRY_POINT_AS(Name, Name)
#define NOTHING_TO_DO(Name) entryPoint<PFN_vk##Name>("vk" #Name, NothingToDo<PFN_vk##Name>::call)

EntryPoints instanceEntryPoints();
EntryPoints featureEntryPoints();
EntryPoints propertyEntryPoints();
EntryPoints cooperativeMatrixEntryPoints();
EntryPoints deviceEntryPoints();
EntryPoints labelEntryPoints();
EntryPoints graphicsEntryPoints();
EntryPoints memoryEntryPoints();
EntryPoints bufferEntryPoints();
EntryPoints imageEntryPoints();
EntryPoints formatEntryPoints();
EntryPoints viewEntryPoints();
EntryPoints samplerEntryPoints();
EntryPoints ycbcrEntryPoints();
EntryPoints imageCopyEntryPoints();
EntryPoints clearEntryPoints();
EntryPoints renderPassEntryPoints();
EntryPoints layoutEntryPoints();
EntryPoints descriptorPoolEntryPoints();
EntryPoints descriptorUpdateEntryPoints();
EntryPoints pipelineEntryPoints();
EntryPoints pipelineCacheEntryPoints();
EntryPoints commandBufferEntryPoints();
EntryPoints computeEntryPoints();
EntryPoints transferEntryPoints();
EntryPoints barrierEntryPoints();
EntryPoints queryEntryPoints();
EntryPoints queueEntryPoints();
EntryPoints fenceEntryPoints();
EntryPoints semaphoreEntryPoints();

}  // namespace wavelane::driver
