// Small rewrites on the way to the wave form.
#pragma once

#include "back/cpu/wave/uniformity.h"
#include "passes/ranges.h"

namespace wavelane::cpu {

/// Where only one arm of an If reaches its end, moves that arm's contents after the If. Their values then stay
/// uniform, as they pass through no divergent merge.
void liftSurvivingArms(ir::Kernel& kernel);

/// A group whose width fills no whole number of registers leaves lanes idle. If its threads are independent and see x
/// only in their dispatch id, this makes each column a group of its own, and packs then fill every lane.
void splitOddGroups(ir::Kernel& kernel);

/// Puts a barrier in each loop that only polls groupshared memory, so that the group's later steps get their turn.
void yieldInPollingLoops(ir::Kernel& kernel);

/// Makes `if (uniform || varying) break` two exits, so that the first is a plain branch.
bool splitMixedExits(ir::Kernel& kernel, const Uniformity& uniformity);

/// Moves the loads that are the same in every step of a stage ahead of its loop, as far as registers last.
void hoistArrayLoads(ir::Kernel& kernel, unsigned mostLoads);

/// Joins the loads, and the stores, of neighbouring fields of one structured element, so that a step transposes the
/// elements once. The results are wider than the validator allows, and mix types of 32 bits. A store's
/// `immediate` has a bit for each operand that only fills a gap.
void mergeFieldAccesses(ir::Kernel& kernel);

/// Joins the loads of a texel and of the one to its right, as in a bilinear sample, into one with twice the results.
void mergeTexelPairs(ir::Kernel& kernel, const passes::Ranges& ranges);

/// Makes every resource index and mip uniform, by a loop that serves one distinct value at a time.
bool serialiseDescriptorChoices(ir::Kernel& kernel, const Uniformity& uniformity);

/// The processor flushes the denormals of all float types or of none. In a kernel that computes with doubles, this
/// flushes those of f32 in code, and returns true.
bool flushDenormalsInCode(ir::Kernel& kernel);

}  // namespace wavelane::cpu
