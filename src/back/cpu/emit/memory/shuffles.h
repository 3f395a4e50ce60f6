// Moving values between memory order and lane order.
#pragma once

#include "back/cpu/emit/lanes.h"

namespace wavelane::cpu {

/// Lane i of the result is element `indices[i]` of the sources laid end to end; -1 leaves it undefined.
Val pick(Lanes& lanes, llvm::ArrayRef<Val> sources, const Pattern& indices);

/// The same with indices that are known only at run time, for 32-bit lanes. An index past the sources gives any of
/// their elements.
Val permute(Lanes& lanes, llvm::ArrayRef<Val> sources, Val indices);
/// How many elements `permute` picks from in one instruction; 0 if the target cannot.
unsigned permuteSpan(const Lanes& lanes);

/// The fields' lanes in turn, as they lie in an array of structs. A null field is left undefined.
Vals interleave(Lanes& lanes, llvm::ArrayRef<Val> fields);

/// From four 32-bit scalars of each lane, to four vectors.
Vals transposeQuads(Lanes& lanes, llvm::ArrayRef<Val> quads);

}  // namespace wavelane::cpu
