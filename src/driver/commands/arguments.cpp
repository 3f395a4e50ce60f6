#include "driver/commands/arguments.h"

#include <algorithm>

#include "driver/memory/memory.h"
#include "runtime/host/memory.h"
#include "support/refuse.h"

namespace wavelane::driver {
namespace {

bool suits(VkDescriptorType type, ResourceKind kind) {
  const bool isTexels = kind == ResourceKind::TypedBuffer;
  const bool isImage = ir::holdsTexels(kind) && !isTexels;
  switch (type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER: return kind == ResourceKind::Sampler;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER: return kind == ResourceKind::Sampler || isImage;
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT: return isImage;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return isTexels;
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: return kind == ResourceKind::ConstantBuffer;
    default: return ir::isPlainBuffer(kind);
  }
}

/// The range stays within its allocation, whatever the offset.
void moveBy(runtime::BufferRange& range, uint32_t offset, const Allocation& allocation) {
  range.offset = std::min(range.offset + offset, allocation.size());
  range.size = std::min(range.size, allocation.size() - range.offset);
}

}  // namespace

Arguments::Arguments(runtime::Backend& backend, const EntryPointInfo& entry, const ComputeState& state)
    : bindings(entry.resources.size()), backend_(backend), state_(state) {
  for (size_t index = 0; index < bindings.size(); ++index) {
    const ResourceInfo& resource = entry.resources[index];
    if (!resource.used) continue;
    if (resource.pushConstant) {
      bindings[index] = {{.constants = state.pushConstants}};
      continue;
    }
    bindings[index] = elementsAt(resource.slot, resource);
    if (resource.hasCounter) addCounters(resource, bindings[index]);
  }
}

std::vector<runtime::Bound> Arguments::elementsAt(uint32_t number, const ResourceInfo& resource) {
  if (resource.space >= kMaxSets || !state_.sets[resource.space].contents) {
    refuse("the pipeline uses '{}', but no descriptor set {} is bound", resource.name, resource.space);
  }
  const auto& [set, dynamicOffsets] = state_.sets[resource.space];
  const SetLayout::Binding* binding = set->layout().find(number);
  if (binding == nullptr || !suits(binding->type, resource.kind)) {
    refuse("the pipeline uses '{}', but descriptor set {} has no binding {} of its type", resource.name, resource.space,
           number);
  }
  if (binding->isInline()) return {{.constants = set->bytes(*binding)}};

  const std::span<const Descriptor> descriptors = set->descriptors(*binding);
  const size_t count = std::min<size_t>(descriptors.size(), std::max(resource.arraySize, 1U));
  std::vector<runtime::Bound> elements(std::max<size_t>(count, 1));
  for (size_t index = 0; index < count; ++index) {
    elements[index] = hold(descriptors[index]);
    if (!binding->isDynamic() || elements[index].buffer.storage == nullptr) continue;
    const auto& allocation = *static_cast<const Allocation*>(held_.back().get());
    moveBy(elements[index].buffer, dynamicOffsets.at(binding->firstDynamic + index), allocation);
  }
  return elements;
}

runtime::Bound Arguments::hold(const Descriptor& descriptor) {
  std::shared_ptr<const void> owner = descriptor.owner.lock();
  if (!owner) return {.sampler = descriptor.bound.sampler};
  held_.push_back(std::move(owner));
  return descriptor.bound;
}

/// The front end takes an HLSL buffer's counter as a part of the buffer. In Vulkan it has a binding of its own.
void Arguments::addCounters(const ResourceInfo& resource, std::vector<runtime::Bound>& elements) {
  const std::vector<runtime::Bound> counters = elementsAt(resource.vulkanCounterBinding.value(), resource);
  for (size_t index = 0; index < elements.size(); ++index) {
    const bool isBound = index < counters.size() && counters[index].buffer.size >= sizeof(uint32_t);
    const std::shared_ptr<runtime::Storage> counter =
        isBound ? backend_.wrapBuffer({runtime::addressOf(counters[index].buffer), sizeof(uint32_t)})
                : backend_.createBuffer(sizeof(uint32_t));
    elements[index].counter = counter.get();
    held_.push_back(counter);
  }
}

}  // namespace wavelane::driver
