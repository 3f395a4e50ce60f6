#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "runtime/state.h"

namespace wavelane::runtime {

/// What a user has bound and set for an entry point. It is validated here, above the devices.
class Arguments {
 public:
  Arguments(const Entry& entry, const DeviceState& device);

  bool isBound(Slot slot, const Resource& resource) const;
  void bind(Slot slot, const Resource& resource);
  void unbind(uint32_t resource) { arguments_[holderOf(resource)].elements.clear(); }
  /// What validate() gave stays valid.
  void set(std::string_view name, std::span<const Number> values);

  /// The caller's memory that a device works on a copy of.
  struct Mirror {
    const Allocation* allocation;
    bool written;
  };
  struct Validated {
    Bindings bindings;
    std::vector<Mirror> mirrors;
  };
  /// Throws an InputError that names the variable at fault.
  Validated validate() const;

 private:
  struct Argument {
    std::vector<std::optional<Resource>> elements;
    /// Of a constant buffer: its bytes, and which of its members have been set.
    std::vector<std::byte> constants;
    std::vector<bool> assigned;
  };

  /// The resource whose elements serve for this one: itself, or the first array of its descriptor heap.
  uint32_t holderOf(uint32_t resource) const;
  /// For a resource that nothing is bound to.
  std::vector<Bound> defaultsOf(uint32_t resource) const;

  const Entry* entry_;
  const DeviceState* device_;
  std::vector<Argument> arguments_;
};

}  // namespace wavelane::runtime
