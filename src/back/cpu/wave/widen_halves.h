#pragma once

#include "ir/ir.h"

namespace wavelane::cpu {

/// Carries the f16 values of a kernel from SPIR-V as f32, through arithmetic, control flow and variables.
///
/// The processor computes only in f32, and converting around each operation costs several times the operation. Vulkan
/// lets an expression be evaluated with fewer roundings unless it is precise. So a value is rounded only where its bits
/// show: when it is stored in a resource, converted or cast, or meets a precise operation, a reduction or a function.
bool widenHalves(ir::Kernel& kernel);

}  // namespace wavelane::cpu
