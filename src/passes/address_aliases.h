#pragma once

#include "ir/ir.h"

namespace wavelane::passes {

/// An address may point into any bound storage buffer. Passes take a resource that is not writable never to change, and
/// any two that are as the same memory. So this makes writable each side that a write to the other could change.
void allowAddressAliases(ir::Kernel& kernel);

/// The index of the kernel's ResourceKind::DeviceMemory, if it has one.
std::optional<uint32_t> findDeviceMemory(const ir::Kernel& kernel);

}  // namespace wavelane::passes
