#include <map>
#include <set>

#include "back/spirv/writer.h"
#include "wavelane/data.h"

namespace wavelane::spirv {
namespace {

uint32_t shiftFor(const ResourceInfo& resource, const std::vector<BindingShift>& shifts) {
  uint32_t amount = 0;
  for (const BindingShift& shift : shifts) {
    if (shift.registerClass == registerClassOf(resource) && shift.space.value_or(resource.space) == resource.space) {
      amount = shift.amount;
    }
  }
  return amount;
}

class Sets {
 public:
  uint32_t take(uint32_t set, uint32_t binding) {
    sets_[set].taken.insert(binding);
    return binding;
  }

  uint32_t takeLowest(uint32_t set) {
    auto& [taken, lowest] = sets_[set];
    while (taken.contains(lowest)) ++lowest;
    return lowest++;
  }

 private:
  struct Set {
    std::set<uint32_t> taken;
    uint32_t lowestFree = 0;
  };
  std::map<uint32_t, Set> sets_;
};

}  // namespace

std::vector<Binding> assignBindings(const EntryPointInfo& entry, const std::vector<BindingShift>& shifts) {
  Sets sets;
  std::vector<Binding> bindings;
  for (const ResourceInfo& resource : entry.resources) {
    Binding& binding = bindings.emplace_back();
    binding.set = resource.vulkanSet.value_or(resource.space);
    if (resource.vulkanBinding) {
      binding.binding = sets.take(binding.set, *resource.vulkanBinding);
    } else if (resource.hasRegister && !resource.pushConstant) {
      binding.binding = sets.take(binding.set, resource.slot + shiftFor(resource, shifts));
    }
  }
  for (size_t i = 0; i < bindings.size(); ++i) {
    const ResourceInfo& resource = entry.resources[i];
    if (resource.pushConstant) continue;
    if (!resource.vulkanBinding && !resource.hasRegister) bindings[i].binding = sets.takeLowest(bindings[i].set);
    if (resource.hasCounter) bindings[i].counter = sets.takeLowest(bindings[i].set);
  }
  return bindings;
}

}  // namespace wavelane::spirv
