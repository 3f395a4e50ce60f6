#include "passes/passes.h"
#include "passes/run_pass.h"

namespace wavelane::passes {
namespace {

/// One round unrolls one level of a nest of loops.
constexpr int kMaxUnrollRounds = 6;
/// Promoting one variable can make the indices of another constant.
constexpr int kMaxPromotionRounds = 4;

void cleanUp(ir::Kernel& kernel, const Options& options) {
  RUN_PASS(simplify, kernel);
  for (int round = 0; round < kMaxPromotionRounds; ++round) {
    if (!RUN_PASS(promoteVariables, kernel)) break;
    RUN_PASS(simplify, kernel);
  }
  RUN_PASS(findTables, kernel);
  RUN_PASS(numberValues, kernel);
  RUN_PASS(removeDeadCode, kernel);
  if (RUN_PASS(structureExits, kernel)) RUN_PASS(simplify, kernel);
  RUN_PASS(flattenBranches, kernel, options);
  if (RUN_PASS(simplify, kernel)) RUN_PASS(numberValues, kernel);
  RUN_PASS(removeDeadCode, kernel);
}

}  // namespace

void optimize(ir::Kernel& kernel, const Options& options) {
  RUN_PASS(promoteVariables, kernel);
  cleanUp(kernel, options);
  if (options.dropLoopBounds && RUN_PASS(dropLoopBounds, kernel)) cleanUp(kernel, options);
  if (options.shareTripCounts) RUN_PASS(shareTripCounts, kernel);
  for (int round = 0; round < kMaxUnrollRounds; ++round) {
    if (!RUN_PASS(unrollLoops, kernel, options)) break;
    cleanUp(kernel, options);
  }
  if (options.indexBySelects && RUN_PASS(indexBySelects, kernel)) cleanUp(kernel, options);
  if (options.hoistInvariants && RUN_PASS(hoistInvariants, kernel)) RUN_PASS(numberValues, kernel);
}

}  // namespace wavelane::passes
