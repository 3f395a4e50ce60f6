#include "runtime/gpu/pipeline.h"

#include <fmt/core.h>
#include "passes/run_pass.h"

#include <algorithm>
#include <spirv/unified1/spirv.hpp>

#include "back/cache/code_cache.h"
#include "back/host.h"
#include "support/rounding.h"
#include "wavelane/data.h"

namespace wavelane::gpu {
namespace {

constexpr const char* kCompiling = "compiling a shader";

VkDescriptorType typeOf(const ResourceInfo& resource, bool counter) {
  if (resource.kind == ResourceKind::Sampler) return VK_DESCRIPTOR_TYPE_SAMPLER;
  if (resource.kind == ResourceKind::ConstantBuffer) return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  if (counter || ir::isPlainBuffer(resource.kind)) return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  if (resource.kind == ResourceKind::TypedBuffer) {
    return resource.writable ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
  }
  return resource.writable ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

/// Declares the textures that are handled in code as what their bits are read through.
void lowerTextures(const Context& context, ir::Kernel& kernel, const Variant& variant) {
  const std::vector<TextureUse> uses = textureUsesOf(context, kernel);
  RUN_PASS(texel::lowerTextures, kernel, variant.textures);
  for (size_t index = 0; index < uses.size(); ++index) {
    ResourceInfo& resource = kernel.entry.resources[index];
    if (variant.textures[index].views.empty()) continue;
    if (resource.kind == ResourceKind::TextureCube || resource.kind == ResourceKind::TextureCubeArray)
      resource.kind = ResourceKind::Texture2DArray;
    if (!uses[index].hasAtomics) resource.element.scalar = ScalarType::UInt32;
  }
}

void requireLimits(const Context& context, const EntryPointInfo& entry, std::span<const VkDescriptorPoolSize> counts) {
  const VkPhysicalDeviceLimits& limits = context.limits();
  const auto [x, y, z] = entry.groupSize;
  context.requireAtMost(uint64_t{x} * y * z, limits.maxComputeWorkGroupInvocations, "threads in a group");
  for (size_t axis = 0; axis < 3; ++axis) {
    context.requireAtMost(entry.groupSize[axis], limits.maxComputeWorkGroupSize[axis], "threads along a group's side");
  }
  context.requireAtMost(entry.groupSharedBytes, limits.maxComputeSharedMemorySize, "bytes of groupshared memory");
  const auto of = [&](VkDescriptorType type) { return counts[type].descriptorCount; };
  context.requireAtMost(of(VK_DESCRIPTOR_TYPE_SAMPLER), limits.maxPerStageDescriptorSamplers, "samplers");
  context.requireAtMost(of(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER), limits.maxPerStageDescriptorUniformBuffers,
                        "constant buffers");
  context.requireAtMost(of(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER), limits.maxPerStageDescriptorStorageBuffers,
                        "structured buffers, raw buffers and counters");
  context.requireAtMost(of(VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE) + of(VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER),
                        limits.maxPerStageDescriptorSampledImages, "read-only textures and typed buffers");
  context.requireAtMost(of(VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) + of(VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER),
                        limits.maxPerStageDescriptorStorageImages, "writable textures and typed buffers");
  uint64_t resources = 0;
  for (const auto [type, count] : counts) resources += type != VK_DESCRIPTOR_TYPE_SAMPLER ? count : 0;
  context.requireAtMost(resources, limits.maxPerStageResources, "resources in one shader");
}

void requireFeature(const Context& context, std::string_view missing, const EntryPointInfo& entry) {
  if (!missing.empty()) context.lacks(fmt::format("the feature {}, which '{}' needs", missing, entry.name));
}

/// What to ask of the driver. Left to itself, it may run waves that are narrower than it says, or partly empty.
struct Waves {
  uint32_t size = 0;  ///< 0 leaves it to the driver.
  bool full = false;
};

Waves chooseWaves(const Context& context, const Size3& group, uint32_t demanded) {
  const VkPhysicalDeviceSubgroupSizeControlProperties& control = context.properties.waves;
  const uint32_t own = context.properties.of11.subgroupSize;
  const uint32_t wanted = demanded != 0 ? demanded : host::kDefaultWaveSize;
  const bool offered = (control.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
                       wanted >= control.minSubgroupSize && wanted <= control.maxSubgroupSize;
  const uint32_t count = divideUp(group[0] * group[1] * group[2], wanted);
  if (demanded != 0 && demanded != own) {
    if (!offered) context.lacks(fmt::format("waves of {} lanes; its own have {}", demanded, own));
    context.requireAtMost(count, control.maxComputeWorkgroupSubgroups, "waves in a group");
  }
  const bool asks = offered && count <= control.maxComputeWorkgroupSubgroups;
  return {asks ? wanted : 0, context.features.waves.computeFullSubgroups && group[0] % (asks ? wanted : own) == 0};
}

template <class Range>
std::string bytesOf(const Range& range) {
  return {reinterpret_cast<const char*>(std::data(range)), std::span(range).size_bytes()};
}

/// Goes through a pipeline cache that holds only this pipeline, and is kept on disk under `key`.
Owned<VkPipeline> compile(const Context& context, const VkComputePipelineCreateInfo& info, const std::string& folder,
                          const std::string& key) {
  const Api& api = context.api;
  Owned<VkPipeline> pipeline;
  const auto createFrom = [&](const std::string& stored) {
    const VkPipelineCacheCreateInfo contents{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, stored.size(),
                                             stored.data()};
    const Owned<VkPipelineCache> cache =
        context.make(api.CreatePipelineCache, api.DestroyPipelineCache, contents, kCompiling);
    VkPipeline handle = VK_NULL_HANDLE;
    check(api.CreateComputePipelines(context.device, cache.get(), 1, &info, nullptr, &handle), kCompiling);
    pipeline = context.own(handle, api.DestroyPipeline);
    return cache;
  };
  const auto createAndSave = [&] {
    const Owned<VkPipelineCache> cache = createFrom({});
    size_t size = 0;
    check(api.GetPipelineCacheData(context.device, cache.get(), &size, nullptr), kCompiling);
    std::string bytes(size, '\0');
    check(api.GetPipelineCacheData(context.device, cache.get(), &size, bytes.data()), kCompiling);
    return bytes;
  };
  const std::string stored = folder.empty() ? "" : cached(folder, key, createAndSave);
  if (!pipeline) createFrom(stored);
  return pipeline;
}

Owned<VkPipeline> createPipeline(const Context& context, const DeviceOptions& options, const EntryPointInfo& entry,
                                 const spirv::Module& module, VkPipelineLayout layout) {
  const Api& api = context.api;
  for (const uint32_t capability : module.capabilities) {
    const VkSubgroupFeatureFlags operations = context.properties.of11.subgroupSupportedOperations;
    requireFeature(context, context.features.missingFor(capability, operations), entry);
  }

  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, module.words.size() * 4,
                                      module.words.data()};
  const Owned<VkShaderModule> shader = context.make(api.CreateShaderModule, api.DestroyShaderModule, code, kCompiling);
  const bool usesWaves = std::ranges::count(module.capabilities, spv::CapabilityGroupNonUniform) != 0;
  const Waves waves =
      usesWaves ? chooseWaves(context, entry.groupSize, entry.waveSize != 0 ? entry.waveSize : options.waveSize)
                : Waves();
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, waves.size};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, waves.size != 0 ? &size : nullptr,
                waves.full ? uint32_t{VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT} : 0,
                VK_SHADER_STAGE_COMPUTE_BIT, shader.get(), entry.name.c_str()},
      .layout = layout};
  const std::string key =
      fmt::format("vulkan {} {} {} {} ", waves.size, waves.full, context.features.robustness.robustBufferAccess2,
                  context.features.robustness.robustImageAccess2) +
      bytesOf(context.properties.core.pipelineCacheUUID) + bytesOf(module.words);
  return compile(context, info, options.cacheFolder.value_or(""), key);
}

}  // namespace

Pipeline::Pipeline(const Context& context, const DeviceOptions& options, ir::Kernel kernel, const Variant& variant) {
  const Api& api = context.api;
  ir::walk(kernel.body(),
           [&](const ir::Inst& inst) { requireFeature(context, context.features.missingFor(inst), kernel.entry); });
  lowerTextures(context, kernel, variant);
  EntryPointInfo entry = kernel.entry;
  spirv::Target target = targetOf(context.features, context.properties);
  target.robustBuffers &= !variant.hasOddBuffer;
  target.resourcesMayAlias = variant.hasOverlap;
  const spirv::Module module = spirv::specialize(std::move(kernel), target, variant.views);
  entry.groupSize = module.groupSize;
  tables = module.tables;

  for (uint32_t type = VK_DESCRIPTOR_TYPE_SAMPLER; type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER; ++type) {
    descriptorCounts.push_back({static_cast<VkDescriptorType>(type), 0});
  }
  const ResourceInfo ofTables{.kind = ResourceKind::RawBuffer};
  std::vector<VkDescriptorSetLayoutBinding> slots;
  for (const spirv::Descriptor& descriptor : module.descriptors) {
    const ResourceInfo& resource = descriptor.tables ? ofTables : entry.resources[descriptor.resource];
    const VkDescriptorType type = typeOf(resource, descriptor.counter);
    const auto count = static_cast<uint32_t>(descriptor.elements.size());
    slots.push_back({static_cast<uint32_t>(bindings.size()), type, count, VK_SHADER_STAGE_COMPUTE_BIT});
    bindings.push_back({descriptor, type, resource});
    descriptorCounts[type].descriptorCount += count;
  }
  requireLimits(context, entry, descriptorCounts);

  const VkDescriptorSetLayoutCreateInfo setInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                                static_cast<uint32_t>(slots.size()), slots.data()};
  setLayout = context.make(api.CreateDescriptorSetLayout, api.DestroyDescriptorSetLayout, setInfo, kCompiling);
  VkDescriptorSetLayout onlySet = setLayout.get();
  const VkPipelineLayoutCreateInfo layoutInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &onlySet};
  layout = context.make(api.CreatePipelineLayout, api.DestroyPipelineLayout, layoutInfo, kCompiling);
  handle = createPipeline(context, options, entry, module, layout.get());
}

}  // namespace wavelane::gpu
