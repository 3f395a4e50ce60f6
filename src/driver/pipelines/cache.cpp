#include "driver/pipelines/cache.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "driver/api/entry_points.h"
#include "driver/device.h"

namespace wavelane::driver {
namespace {

VkResult CreatePipelineCache(VkDevice, const VkPipelineCacheCreateInfo*, const VkAllocationCallbacks*,
                             VkPipelineCache* made) {
  return PipelineCache::create(made);
}

VkResult GetPipelineCacheData(VkDevice device, VkPipelineCache, size_t* size, void* data) {
  const VkPhysicalDeviceProperties properties = Device::from(device).physical.properties();
  VkPipelineCacheHeaderVersionOne header{sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE, properties.vendorID,
                                         properties.deviceID};
  std::ranges::copy(properties.pipelineCacheUUID, header.pipelineCacheUUID);
  if (data != nullptr && *size < sizeof header) {
    *size = 0;
    return VK_INCOMPLETE;
  }
  *size = sizeof header;
  if (data != nullptr) std::memcpy(data, &header, sizeof header);
  return VK_SUCCESS;
}

VkResult MergePipelineCaches(VkDevice, VkPipelineCache into, uint32_t count, const VkPipelineCache* others) {
  for (const VkPipelineCache other : std::span(others, count)) {
    for (const std::shared_ptr<Shader>& shader : PipelineCache::from(other).all())
      PipelineCache::from(into).add(shader);
  }
  return VK_SUCCESS;
}

}  // namespace

std::shared_ptr<Shader> PipelineCache::lookUp(const ShaderSource& source) {
  const std::lock_guard lock(mutex_);
  const auto found = shaders_.find(&source);
  return found != shaders_.end() ? found->second : nullptr;
}

void PipelineCache::add(const std::shared_ptr<Shader>& shader) {
  const std::lock_guard lock(mutex_);
  shaders_.try_emplace(&shader->source, shader);
}

std::vector<std::shared_ptr<Shader>> PipelineCache::all() {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Shader>> shaders;
  for (const auto& [source, shader] : shaders_) shaders.push_back(shader);
  return shaders;
}

EntryPoints pipelineCacheEntryPoints() {
  return {ENTRY_POINT(CreatePipelineCache), ENTRY_POINT_AS(DestroyPipelineCache, PipelineCache::destroy),
          ENTRY_POINT(GetPipelineCacheData), ENTRY_POINT(MergePipelineCaches)};
}

}  // namespace wavelane::driver
