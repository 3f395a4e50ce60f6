// Small rewrites on the way to the wave form. Each says why it is safe.
#pragma once

#include "analysis/ranges.h"
#include "analysis/uniformity.h"

namespace wavelane::cpu {

/// Where only one arm of an If reaches its end, moves that arm's contents after the If. Their values then stay
/// uniform, as they pass through no divergent merge.
///
/// The threads that get past the If are exactly those that took the arm, so the same threads run it together.
void liftSurvivingArms(ir::Kernel& kernel);

/// A group whose width fills no whole number of registers leaves lanes idle. This makes each column a group of its own,
/// and packs then fill every lane.
///
/// It does so only if no thread could tell: the kernel has no barrier, wave or groupshared memory, and sees x only in
/// its dispatch id. The kernel must not wait.
void splitOddGroups(ir::Kernel& kernel);

/// In a kernel with barriers, turns the Ifs that only compute values which all threads share into Selects. Stages keep
/// the results of any If for each thread, but compute such values once, and can then share the loops that they bound.
///
/// The arms have no effects, and no instruction can fault.
void flattenSharedBranches(ir::Kernel& kernel);

/// In a loop with a barrier, writes a counter as its start plus the distance that it has gone, where that is the same
/// for all threads. The stages then recompute it from the thread ids, and see how it runs across the lanes.
///
/// The sum is the same whatever the step is.
void splitCounters(ir::Kernel& kernel);

/// Makes each function take the thread ids that it uses as parameters, since only its caller knows the step.
void passThreadIds(ir::Kernel& kernel);

/// Makes `if (uniform || varying) break` two exits, so that the first is a plain branch.
///
/// Both sides are already computed, and the arm holds nothing but the Break, so each thread leaves as it did.
bool splitMixedExits(ir::Kernel& kernel, const analysis::Uniformity& uniformity);

/// A stage loads the values that it keeps in slots before a branch, and stores them after it. This moves each load down
/// to its first use. If some arm keeps a slot's value, its store moves up into the other arms.
///
/// A slot is a thread's own, and no access passes another to the same slot.
void placeSlotAccesses(ir::Kernel& kernel);

/// Makes scalar code of a long arm that only one lane takes, as under `if (thread == 0)`: each varying value that it
/// uses is first taken out of that lane.
///
/// An arm runs only if some lane takes it, so the first active lane is the one.
bool scalariseLoneLanes(ir::Kernel& kernel, const analysis::Uniformity& uniformity);

/// Moves the loads that are the same in every step of a stage ahead of its loop, as far as registers last.
///
/// The stage has no barrier or call, and does not write the variable. Only this worker runs the group, so nothing else
/// does.
void hoistArrayLoads(ir::Kernel& kernel, unsigned mostLoads);

/// Joins the loads, and the stores, of neighbouring fields of one structured element, so that a step transposes the
/// elements once.
///
/// A load moves up, and a store down. Neither passes control flow, a barrier, an atomic or a coherent access. Any two
/// writable resources may be the same memory, so a load passes no write and a store no access to one. Gaps are not
/// written, as they may be another thread's.
void mergeFieldAccesses(ir::Kernel& kernel);

/// Joins the loads of a texel and of the one to its right, as in a bilinear sample, into one with twice the results.
///
/// Only a sampler's taps are joined, of a texture that does not change during the dispatch.
void mergeTexelPairs(ir::Kernel& kernel, const analysis::Ranges& ranges);

/// Makes every resource index and mip uniform, by a loop that serves one distinct value at a time.
///
/// The lanes of a step then run the loop's contents at different times. So it takes in nothing that depends on which
/// lanes are active: no wave operation, barrier, poll, loop or exit.
bool serialiseDescriptorChoices(ir::Kernel& kernel, const analysis::Uniformity& uniformity);

/// The processor flushes the denormals of all float types or of none. In a kernel that computes with doubles, this
/// flushes those of f32 in code, and returns true.
///
/// It flushes the operands and the result of whatever the processor would: arithmetic, within a thread or a wave.
bool flushDenormalsInCode(ir::Kernel& kernel);

}  // namespace wavelane::cpu
