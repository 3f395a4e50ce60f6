#include "driver/pipelines/pipeline.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <span>

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/device.h"
#include "driver/pipelines/cache.h"

namespace wavelane::driver {
namespace {

std::string bytesOf(const VkShaderModuleCreateInfo& info) {
  return {reinterpret_cast<const char*>(info.pCode), info.codeSize};
}

/// It may hold other stages than compute, so it is read only when a pipeline is made of it.
struct ShaderModule : Handled<ShaderModule, VkShaderModule> {
  explicit ShaderModule(const VkShaderModuleCreateInfo& info) : spirv(bytesOf(info)) {}

  const std::string spirv;
};

std::map<uint32_t, uint64_t> constantsOf(const VkSpecializationInfo* info) {
  std::map<uint32_t, uint64_t> constants;
  if (info == nullptr) return constants;
  for (const VkSpecializationMapEntry& entry : std::span(info->pMapEntries, info->mapEntryCount)) {
    uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(info->pData) + entry.offset, std::min(entry.size, sizeof bits));
    constants[entry.constantID] = bits;
  }
  return constants;
}

ShaderSource sourceOf(const VkPipelineShaderStageCreateInfo& stage) {
  const auto* code = findInChain<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  const auto* wave = findInChain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  return {.spirv = stage.module != VK_NULL_HANDLE ? ShaderModule::from(stage.module).spirv : bytesOf(*code),
          .entryPoint = stage.pName,
          .constants = constantsOf(stage.pSpecializationInfo),
          .waveSize = wave != nullptr ? wave->requiredSubgroupSize : 0};
}

void giveFeedback(const VkComputePipelineCreateInfo& info, bool wasCached, std::chrono::nanoseconds duration) {
  const auto* request = findInChain<VkPipelineCreationFeedbackCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
  if (request == nullptr) return;
  VkPipelineCreationFeedback feedback{VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT, static_cast<uint64_t>(duration.count())};
  if (wasCached) feedback.flags |= VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
  *request->pPipelineCreationFeedback = feedback;
  std::fill_n(request->pPipelineStageCreationFeedbacks, request->pipelineStageCreationFeedbackCount, feedback);
}

VkResult createComputePipeline(Device& device, PipelineCache* cache, const VkComputePipelineCreateInfo& info,
                               VkPipeline* made) {
  const auto start = std::chrono::steady_clock::now();
  ShaderSource source = sourceOf(info.stage);
  std::shared_ptr<Shader> shader = cache != nullptr ? cache->lookUp(source) : nullptr;
  const bool wasCached = shader != nullptr;
  if (!wasCached) {
    if ((info.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) != 0)
      return VK_PIPELINE_COMPILE_REQUIRED;
    shader = std::make_shared<Shader>(device, std::move(source));
    if (cache != nullptr) cache->add(shader);
  }
  giveFeedback(info, wasCached, std::chrono::steady_clock::now() - start);
  Pipeline::create(made);
  Pipeline::from(*made).shader = std::move(shader);
  if (const ShaderModule* module = ShaderModule::find(info.stage.module)) {
    const std::lock_guard lock(device.labels);
    Pipeline::from(*made).name = module->name;
  }
  return VK_SUCCESS;
}

VkResult CreateShaderModule(VkDevice, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks*,
                            VkShaderModule* made) {
  return ShaderModule::create(made, *info);
}

/// One pipeline that fails does not stop the others, unless it asks to.
VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks*,
                                VkPipeline* made) {
  std::fill_n(made, count, VK_NULL_HANDLE);
  VkResult worst = VK_SUCCESS;
  for (uint32_t index = 0; index < count; ++index) {
    const VkResult result = Guarded<createComputePipeline>::call(Device::from(device), PipelineCache::find(cache),
                                                                 infos[index], made + index);
    if (result == VK_SUCCESS) continue;
    // Errors are negative, and go before VK_PIPELINE_COMPILE_REQUIRED.
    if (worst >= VK_SUCCESS) worst = result;
    if ((infos[index].flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) != 0) break;
  }
  return worst;
}

}  // namespace

EntryPoints pipelineEntryPoints() {
  return {ENTRY_POINT(CreateShaderModule), ENTRY_POINT_AS(DestroyShaderModule, ShaderModule::destroy),
          ENTRY_POINT(CreateComputePipelines), ENTRY_POINT_AS(DestroyPipeline, Pipeline::destroy)};
}

}  // namespace wavelane::driver
