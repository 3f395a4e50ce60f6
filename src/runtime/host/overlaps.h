// Vulkan lets a shader read memory through one binding and write it through another.
//
// The host's back ends assume two things: a resource that is not `writable` keeps its contents during a dispatch, and
// any two that are may be the same memory. So a kernel is right for overlapping views once each input that overlaps an
// output is called writable. That costs it some hoisting and merging of those inputs' loads, and nothing else.
#pragma once

#include <cstdint>
#include <vector>

#include "back/host.h"
#include "runtime/backend/backend.h"

namespace wavelane::runtime {

/// In ascending order, the resources that are not writable and have a view that overlaps a writable one.
std::vector<uint32_t> findOverlappedInputs(const EntryPointInfo& entry, const host::Binding* described,
                                           const Bindings& bindings);

}  // namespace wavelane::runtime
