#pragma once

#include "ir/builder.h"

namespace wavelane::passes {

/// For a device whose f32 arithmetic always flushes. A kernel that keeps denormals becomes one that gets the same
/// results without that control; any other stays as it is.
bool emulateDenormals(ir::Kernel& kernel);

/// The opposite, for a driver that cannot be asked to flush: where the kernel's controls demand that f32 arithmetic
/// does, it is done in code.
bool emulateFlushing(ir::Kernel& kernel);

/// A float of any width, with a denormal made a zero of its sign.
ir::Value* flushDenormal(ir::Builder& b, ir::Value* x);

}  // namespace wavelane::passes
