#include "passes/address_aliases.h"

#include <algorithm>

namespace wavelane::passes {

std::optional<uint32_t> findDeviceMemory(const ir::Kernel& kernel) {
  const std::vector<ResourceInfo>& resources = kernel.entry.resources;
  const auto found = std::ranges::find(resources, ResourceKind::DeviceMemory, &ResourceInfo::kind);
  if (found == resources.end()) return std::nullopt;
  return static_cast<uint32_t>(found - resources.begin());
}

void allowAddressAliases(ir::Kernel& kernel) {
  const std::optional<uint32_t> index = findDeviceMemory(kernel);
  if (!index) return;
  ResourceInfo& memory = kernel.entry.resources[*index];
  const bool writesByAddress = memory.writable;
  for (ResourceInfo& resource : kernel.entry.resources) {
    const bool isStorage = resource.kind == ResourceKind::StructuredBuffer || resource.kind == ResourceKind::RawBuffer;
    if (isStorage || resource.kind == ResourceKind::TypedBuffer) memory.writable |= resource.writable;
    if (isStorage && resource.used) resource.writable |= writesByAddress;
  }
}

}  // namespace wavelane::passes
