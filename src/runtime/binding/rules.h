// What may be bound to what. Each mistake is an InputError that names the variable.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "runtime/state.h"

namespace wavelane::runtime {

/// A variable, or one element of an array of them.
struct Variable {
  const ResourceInfo* info;
  uint32_t element;
  /// It is a SPIR-V module's, so it may overlap any other, and its buffer may end inside an element.
  bool hasVulkanRules = false;

  std::string name() const { return info->arraySize != 0 ? fmt::format("{}[{}]", info->name, element) : info->name; }

  template <class... Values>
  [[noreturn]] void mismatch(fmt::format_string<Values...> format, Values&&... values) const {
    refuse("'{}' is a {}, but {}", name(), typeNameOf(*info), fmt::format(format, std::forward<Values>(values)...));
  }
};

/// Null for a sampler.
View* viewOf(const Resource& resource);

/// What the device needs to know of a resource that suits the variable. `atomic` says that the shader has atomics on
/// it.
Bound checkBinding(const Variable& variable, const Resource& resource, bool atomic);

struct Use {
  Variable variable;
  View view;
};
/// Under Direct3D's rules, no output may share memory with an input.
void checkOverlaps(std::vector<Use> uses);

}  // namespace wavelane::runtime
