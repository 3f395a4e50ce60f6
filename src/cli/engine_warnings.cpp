#include "cli/engine_warnings.h"

#include <fmt/core.h>

#include <map>

#include "support/diagnostic_kinds.h"
#include "wavelane/data.h"

namespace wavelane::cli {
namespace {

Diagnostic warning(DiagnosticKind kind, std::string message) {
  return describe(SourceMap(), kind, {}, std::move(message));
}

/// DXC's mapping puts t0 and u0 at one binding, which no descriptor set can serve.
void warnOfSharedBindings(const std::vector<ResourceInfo>& resources, const std::vector<VulkanBinding>& bindings,
                          std::vector<Diagnostic>& warnings) {
  std::map<std::pair<uint32_t, uint32_t>, const ResourceInfo*> taken;
  for (size_t i = 0; i < resources.size(); ++i) {
    const ResourceInfo& resource = resources[i];
    if (!resource.used || resource.pushConstant || resource.vulkanBinding || isHeap(resource)) continue;
    const ResourceInfo& first =
        *taken.emplace(std::pair(bindings[i].set, bindings[i].binding), &resource).first->second;
    if (registerClassOf(first) == registerClassOf(resource) || (first.combined && resource.combined)) continue;
    warnings.push_back(warning(
        diag::SharedBinding,
        fmt::format("'{}' and '{}' are both at Vulkan binding {} of set {}; try -fvk-{}-shift 100 all", first.name,
                    resource.name, bindings[i].binding, bindings[i].set, registerClassOf(resource))));
  }
}

}  // namespace

std::vector<Diagnostic> warningsForEngine(const Program& program, const std::string& entryPoint) {
  const EntryPointInfo& entry = program.reflect(entryPoint);
  std::vector<Diagnostic> warnings;
  warnOfSharedBindings(entry.resources, program.vulkanBindings(entryPoint), warnings);
  if (entry.waveSize != 0) {
    warnings.push_back(
        warning(diag::VkIgnoredFeatures,
                fmt::format("SPIR-V cannot hold [WaveSize]; give the pipeline a requiredSubgroupSize of {}, from "
                            "VK_EXT_subgroup_size_control",
                            entry.waveSize)));
  }
  for (const SpecializationConstant& constant : entry.specializationConstants) {
    if (!constant.fixed) continue;
    warnings.push_back(warning(
        diag::VkIgnoredFeatures,
        fmt::format("a constant expression needs '{0}', so its vk::constant_id is not in the module; set it with "
                    "--specialize {0}=VALUE",
                    constant.name)));
  }
  return warnings;
}

}  // namespace wavelane::cli
