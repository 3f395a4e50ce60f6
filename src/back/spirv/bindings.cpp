// Gives each resource its descriptor set and binding, as DXC does.
//
// First come those that the flags or the source place: by -fvk-bind-register, by `[[vk::binding]]`, or by a register,
// whose number is the binding once its class's shift is added. The rest take the lowest free bindings in the order
// of their declarations.
#include <algorithm>
#include <map>
#include <set>

#include "back/spirv/writer.h"
#include "support/refuse.h"
#include "wavelane/data.h"

namespace wavelane::spirv {
namespace {

constexpr uint64_t kMaxFlattenedElements = 65536;

/// Which bindings of each set are taken.
class Sets {
 public:
  void take(uint32_t set, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) taken_.emplace(set, first + i);
  }

  /// The first of the lowest `count` consecutive free bindings that are not below `least`.
  uint32_t takeLowest(uint32_t set, uint32_t least, uint32_t count) {
    uint32_t& first = searched_.try_emplace({set, least, count}, least).first->second;
    for (uint32_t length = 0; length < count;) {
      const bool isFree = !taken_.contains({set, first + length});
      ++length;
      if (isFree) continue;
      first += length;
      length = 0;
    }
    take(set, first, count);
    return first;
  }

 private:
  std::set<std::pair<uint32_t, uint32_t>> taken_;
  /// Where the last search of each kind ended. Nothing below that has become free.
  std::map<std::array<uint32_t, 3>, uint32_t> searched_;
};

class Assigner {
 public:
  Assigner(std::vector<ResourceInfo>& resources, const CompileOptions& options)
      : resources_(resources), shifts_(options.bindingShifts), vulkan_(options.vulkan) {
    if (!vulkan_.registers.empty() && !shifts_.empty()) refuse("-fvk-bind-register cannot go with a -fvk-*-shift");
    uint64_t elements = 0;
    for (const ResourceInfo& resource : resources_) elements += lengthOf(resource) - 1;
    if (elements > kMaxFlattenedElements)
      refuse("-fspv-flatten-resource-arrays takes arrays of up to {} elements in all", kMaxFlattenedElements);
  }

  void run() {
    std::vector<ResourceInfo*> unplaced;
    for (ResourceInfo* resource : inOrderOfDeclaration()) {
      if (!placeAsTold(*resource)) unplaced.push_back(resource);
    }
    const std::set<const ResourceInfo*> isUnplaced(unplaced.begin(), unplaced.end());
    for (ResourceInfo* resource : inOrderOfDeclaration()) {
      if (sharesHeap(*resource)) continue;
      if (isUnplaced.contains(resource)) placeFreely(*resource);
      // DXC makes the counter of a RWStructuredBuffer only when it meets a use of it.
      if (vulkan_.dxcDefaults ? resource->appendOrConsume : resource->hasCounter) placeCounter(*resource);
    }
    for (ResourceInfo* resource : inOrderOfDeclaration()) {
      if (resource->hasCounter && !sharesHeap(*resource)) placeCounter(*resource);
    }
    placeHeaps();
  }

 private:
  std::vector<ResourceInfo*> inOrderOfDeclaration() const {
    std::vector<ResourceInfo*> ordered;
    for (ResourceInfo& resource : resources_) {
      if (!resource.pushConstant && resource.kind != ResourceKind::DeviceMemory) ordered.push_back(&resource);
    }
    std::ranges::sort(ordered, {}, [](const ResourceInfo* one) { return std::pair(one->declarationOrder, one); });
    return ordered;
  }

  /// How many bindings it takes.
  uint32_t lengthOf(const ResourceInfo& resource) const {
    const bool flattens = vulkan_.flattensArrays && resource.arraySize != ResourceInfo::kUnbounded;
    return flattens ? std::max(resource.arraySize, 1U) : 1;
  }

  /// The last shift that fits. A combined image sampler counts as a texture.
  uint32_t shiftOf(const ResourceInfo& resource) const {
    const char registerClass = resource.combined ? 't' : registerClassOf(resource);
    const uint32_t set = resource.descriptor.set;
    uint32_t amount = 0;
    for (const BindingShift& shift : shifts_) {
      if (shift.registerClass == registerClass && shift.space.value_or(set) == set) amount = shift.amount;
    }
    return amount;
  }

  uint32_t shiftWithoutRegister(const ResourceInfo& resource) const {
    return vulkan_.shiftsAllBindings ? shiftOf(resource) : 0;
  }

  void place(ResourceInfo& resource, uint64_t binding) {
    if (binding + lengthOf(resource) > UINT32_MAX) refuse("the binding of '{}' is past 32 bits", resource.name);
    resource.descriptor.binding = static_cast<uint32_t>(binding);
    sets_.take(resource.descriptor.set, resource.descriptor.binding, lengthOf(resource));
  }

  const RegisterBinding* boundRegister(const ResourceInfo& resource) const {
    const uint32_t space = resource.vulkanBinding ? resource.space : resource.descriptor.set;
    const RegisterBinding* last = nullptr;
    for (const RegisterBinding& bound : vulkan_.registers) {
      const bool same = bound.registerClass == registerClassOf(resource) && bound.slot == resource.slot;
      if (resource.hasRegister && same && bound.space == space) last = &bound;
    }
    return last;
  }

  const std::optional<VulkanBinding>& heapBinding(const ResourceInfo& heap) const {
    return heap.kind == ResourceKind::Sampler ? vulkan_.samplerHeap : vulkan_.resourceHeap;
  }

  /// Whether it is one of the arrays that stand for a heap, and all of those have one binding.
  bool sharesHeap(const ResourceInfo& resource) const {
    return isHeap(resource) && (vulkan_.dxcDefaults || heapBinding(resource) || vulkan_.counterHeap);
  }

  /// Whether it is a sampler that follows its texture, and has no place of its own.
  bool followsTexture(const ResourceInfo& resource) const {
    if (resource.kind != ResourceKind::Sampler || !resource.combined || &resource == resources_.data()) return false;
    const ResourceInfo& before = (&resource)[-1];
    return before.combined && isTexture(before.kind) && !resource.hasRegister && !resource.vulkanBinding;
  }

  bool placeAsTold(ResourceInfo& resource) {
    resource.descriptor = {.set = resource.vulkanSet.value_or(resource.space)};
    const bool told = placeResourceAsTold(resource);
    if (const std::optional<uint32_t> counter = resource.vulkanCounterBinding) {
      sets_.take(resource.descriptor.set, *counter, lengthOf(resource));
      if (resource.hasCounter) resource.descriptor.counter = counter;
    }
    if (isHeap(resource) && resource.hasCounter && vulkan_.counterHeap)
      sets_.take(vulkan_.counterHeap->set, vulkan_.counterHeap->binding, 1);
    return told;
  }

  bool placeResourceAsTold(ResourceInfo& resource) {
    if (const RegisterBinding* bound = boundRegister(resource)) {
      resource.descriptor.set = bound->at.set;
      place(resource, bound->at.binding);
    } else if (resource.name == "$Globals" && vulkan_.globals) {
      resource.descriptor.set = vulkan_.globals->set;
      place(resource, uint64_t{vulkan_.globals->binding} + shiftWithoutRegister(resource));
    } else if (isHeap(resource) && heapBinding(resource)) {
      resource.descriptor.set = heapBinding(resource)->set;
      place(resource, heapBinding(resource)->binding);
    } else if (!vulkan_.registers.empty() && resource.used && !followsTexture(resource)) {
      refuse("with -fvk-bind-register, '{}' needs {}", resource.name, flagThatBinds(resource));
    } else if (resource.vulkanBinding) {
      place(resource, *resource.vulkanBinding);
    } else if (resource.hasRegister) {
      place(resource, uint64_t{resource.slot} + shiftOf(resource));
    } else {
      return false;
    }
    return true;
  }

  static std::string flagThatBinds(const ResourceInfo& resource) {
    if (resource.name == "$Globals") return "-fvk-bind-globals";
    if (isHeap(resource))
      return resource.kind == ResourceKind::Sampler ? "-fvk-bind-sampler-heap" : "-fvk-bind-resource-heap";
    if (!resource.hasRegister) return "a register";
    return fmt::format("-fvk-bind-register {}{} {} BINDING SET", registerClassOf(resource), resource.slot,
                       resource.descriptor.set);
  }

  void placeFreely(ResourceInfo& resource) {
    if (followsTexture(resource)) {
      resource.descriptor = (&resource)[-1].descriptor;
    } else {
      resource.descriptor.binding =
          sets_.takeLowest(resource.descriptor.set, shiftWithoutRegister(resource), lengthOf(resource));
    }
  }

  /// One that is never used still takes up a binding. None is shifted.
  void placeCounter(ResourceInfo& resource) {
    if (resource.vulkanCounterBinding || resource.descriptor.counter) return;
    const uint32_t binding = sets_.takeLowest(resource.descriptor.set, 0, lengthOf(resource));
    if (resource.hasCounter) resource.descriptor.counter = binding;
  }

  /// Resources, then samplers, then counters. Unless told otherwise they are in set 0.
  void placeHeaps() {
    for (const bool samplers : {false, true}) {
      std::optional<VulkanBinding> at = samplers ? vulkan_.samplerHeap : vulkan_.resourceHeap;
      for (ResourceInfo& resource : resources_) {
        if (!sharesHeap(resource) || (resource.kind == ResourceKind::Sampler) != samplers) continue;
        if (!at) at = VulkanBinding{.binding = sets_.takeLowest(0, 0, 1)};
        resource.descriptor = *at;
      }
    }
    std::optional<VulkanBinding> counters = vulkan_.counterHeap;
    for (ResourceInfo& resource : resources_) {
      if (!sharesHeap(resource) || !resource.hasCounter) continue;
      const uint32_t set = resource.descriptor.set;
      if (!counters) counters = VulkanBinding{.set = set, .binding = sets_.takeLowest(set, 0, 1)};
      if (counters->set != set) refuse("-fvk-bind-counter-heap must name the resource heap's set, {}", set);
      resource.descriptor.counter = counters->binding;
    }
  }

  std::vector<ResourceInfo>& resources_;
  const std::vector<BindingShift>& shifts_;
  const VulkanOptions& vulkan_;
  Sets sets_;
};

}  // namespace

void assignBindings(EntryPointInfo& entry, const CompileOptions& options) { Assigner(entry.resources, options).run(); }

}  // namespace wavelane::spirv
