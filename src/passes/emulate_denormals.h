#pragma once

#include "ir/ir.h"

namespace wavelane::passes {

/// For a device whose f32 arithmetic always flushes. A kernel that keeps denormals becomes one that gets the same
/// results without that control; any other stays as it is.
bool emulateDenormals(ir::Kernel& kernel);

}  // namespace wavelane::passes
