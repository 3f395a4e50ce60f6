// The SPIR-V back end, for Vulkan 1.2.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/ir.h"
#include "wavelane/compile_options.h"

namespace wavelane::spirv {

/// Where Vulkan finds a resource.
struct Binding {
  uint32_t set = 0;
  uint32_t binding = 0;
  std::optional<uint32_t> counter;  ///< The binding of its counter, in the same set.
};

/// DXC's mapping, with one entry for each of the entry point's resources; that of a push constant means nothing.
/// `[[vk::binding]]` comes first. Then register N of space S is binding N, plus its class's shift, of set S. The
/// other resources, and the counters, take the lowest free bindings in the order of their declarations.
std::vector<Binding> assignBindings(const EntryPointInfo& entry, const std::vector<BindingShift>& shifts);

struct Options {
  std::vector<BindingShift> bindingShifts;
  bool lineInformation = false;
};

/// Optimises a front end's kernel and writes a module that an engine can load. It makes its own bounds checks, and
/// drops debug output. Throws an InputError for what Vulkan cannot express.
std::vector<uint32_t> write(ir::Kernel kernel, const Options& options);

}  // namespace wavelane::spirv
