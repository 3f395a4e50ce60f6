// Unoptimised IR keeps parameters and locals in variables. Most are written once, so a load gives what that store
// wrote.
#pragma once

#include <vector>

#include "ir/ir.h"

namespace wavelane::interp {

class SoleStores {
 public:
  explicit SoleStores(const ir::Kernel& kernel);

  /// For a value that is loaded from a private variable of one element which has one Store: what that Store writes.
  /// Null for any other.
  const ir::Value* storedValue(const ir::Value* loaded) const;
  /// Follows storedValue a short way back, and gives the last value on the way.
  const ir::Value* originalOf(const ir::Value* value) const;

 private:
  std::vector<const ir::Inst*> stores_;  ///< By variable.
};

/// The component of its variable, the axis, or the place among its instruction's results.
size_t componentOf(const ir::Value* result);

}  // namespace wavelane::interp
