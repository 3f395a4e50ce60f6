#pragma once

#include "back/cpu/emit/lanes.h"

namespace wavelane::cpu {

/// The result of an operation on two i32, if it can be had without adding up an operand's members.
std::optional<Term> keepShape(Lanes& lanes, ir::Op op, Term a, Term b);

}  // namespace wavelane::cpu
