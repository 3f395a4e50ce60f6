// The SPIR-V back end.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/ir.h"
#include "wavelane/compile_options.h"

namespace wavelane::spirv {

/// Sets each resource's `descriptor`. Throws an InputError if the options leave one without a place.
void assignBindings(EntryPointInfo& entry, const CompileOptions& options);

/// Optimises a front end's kernel and writes a module that an engine can load, with the resources at their descriptors.
/// It makes its own bounds checks, and drops debug output. Throws an InputError for what Vulkan cannot express.
std::vector<uint32_t> write(ir::Kernel kernel, const CompileOptions& options);

}  // namespace wavelane::spirv
