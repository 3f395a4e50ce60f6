// The passes over the IR. Each takes time in proportion to the kernel, and returns whether it changed anything.
// None changes the order or the numbers of the kernel's resources.
#pragma once

#include <cstdint>

#include "ir/ir.h"

namespace wavelane::passes {

/// Sizes count instructions.
struct Options {
  /// The size to which any loop of constant length may be unrolled.
  uint32_t unrollBudget = 256;
  /// The same for a loop that asks for it, indexes a private array, or holds a barrier.
  uint32_t eagerUnrollBudget = 4096;
  /// The size of the largest pure If that becomes Selects.
  uint32_t flattenBudget = 12;
  bool hoistInvariants = true;
  bool indexBySelects = true;
  /// Not for a driver, which is what the bounds guard against.
  bool dropLoopBounds = false;
  bool shareTripCounts = false;
};

/// Runs the passes below, except lowerMath. It may be called again after a lowering.
void optimize(ir::Kernel& kernel, const Options& options = {});

/// Turns private variables that are only indexed by constants into values. What was never written reads as 0.
bool promoteVariables(ir::Kernel& kernel);
/// Folds constants, applies identities, and removes needless control flow. A constant ends up as the second operand
/// of a commutative operation, and as the outermost term of an integer sum. Shl by a constant becomes IMul.
bool simplify(ir::Kernel& kernel);
/// Turns Breaks of outer constructs into plain Ifs, where no code need be copied.
bool structureExits(ir::Kernel& kernel);
/// Removes the tests of a count of turns that no loop lives to exhaust.
bool dropLoopBounds(ir::Kernel& kernel);
/// Where all threads go round a loop equally often from different starts, makes its test show that.
bool shareTripCounts(ir::Kernel& kernel);
/// Makes Constant variables of private arrays that hold only constants.
bool findTables(ir::Kernel& kernel);
/// Gives the accesses to very short arrays constant indices.
bool indexBySelects(ir::Kernel& kernel);
/// Reuses the results of equal instructions, loads among them.
bool numberValues(ir::Kernel& kernel);
/// Also drops the variables that nothing uses, and renumbers the rest.
bool removeDeadCode(ir::Kernel& kernel);
bool hoistInvariants(ir::Kernel& kernel);
bool flattenBranches(ir::Kernel& kernel, const Options& options = {});
bool unrollLoops(ir::Kernel& kernel, const Options& options = {});

/// Expands Exp2, Log2, Sin and Cos to plain arithmetic, without branches.
bool lowerMath(ir::Kernel& kernel);

}  // namespace wavelane::passes
