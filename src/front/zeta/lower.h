// From checked Zeta to the IR. Every call is inlined. Errors are fatal.
#pragma once

#include "front/zeta/checker.h"
#include "ir/ir.h"

namespace wavelane::zeta {

ir::Kernel lowerEntryPoint(const Instance& entryPoint, const Size3& groupSize, Diagnostics& diagnostics);

/// The bits of each scalar.
std::vector<uint64_t> evaluateConstant(const Expr& value, Diagnostics& diagnostics);

}  // namespace wavelane::zeta
