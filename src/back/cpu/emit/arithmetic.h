#pragma once

#include "analysis/ranges.h"
#include "back/cpu/emit/lanes.h"

namespace wavelane::cpu {

struct Operation {
  ir::Op op;
  ir::Type result;
  ir::Type operand;  ///< The last one's.
  bool precise = true;
  std::array<analysis::Range, 2> ranges{};
  bool hasUniformDivisor = false;
};

/// One of the operations for which ir::isArithmetic holds, on scalars or on one register.
Term emitArithmetic(Lanes& lanes, Operation operation, llvm::ArrayRef<Term> operands);

/// Any Combine but CompareExchange, of two scalars or two vectors.
Val emitCombine(Lanes& lanes, ir::Combine combine, ir::Type type, Val a, Val b);
/// The scalar that changes nothing.
Val identityOf(Lanes& lanes, ir::Combine combine, ir::Type type);
Val constantOf(Lanes& lanes, ir::Type type, uint64_t bits);

}  // namespace wavelane::cpu
