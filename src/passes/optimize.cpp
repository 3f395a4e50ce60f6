#include "passes/passes.h"

namespace wavelane::passes {
namespace {

/// One round unrolls one level of a nest of loops.
constexpr int kMaxUnrollRounds = 6;
/// Promoting one variable can make the indices of another constant.
constexpr int kMaxPromotionRounds = 4;

void cleanUp(ir::Kernel& kernel, const Options& options) {
  simplify(kernel);
  for (int round = 0; round < kMaxPromotionRounds && promoteVariables(kernel); ++round) simplify(kernel);
  findTables(kernel);
  numberValues(kernel);
  removeDeadCode(kernel);
  if (structureExits(kernel)) simplify(kernel);
  flattenBranches(kernel, options);
  if (simplify(kernel)) numberValues(kernel);
  removeDeadCode(kernel);
}

}  // namespace

void optimize(ir::Kernel& kernel, const Options& options) {
  promoteVariables(kernel);
  cleanUp(kernel, options);
  for (int round = 0; round < kMaxUnrollRounds && unrollLoops(kernel, options); ++round) cleanUp(kernel, options);
  if (options.indexBySelects && indexBySelects(kernel)) cleanUp(kernel, options);
  if (options.hoistInvariants && hoistInvariants(kernel)) numberValues(kernel);
}

}  // namespace wavelane::passes
