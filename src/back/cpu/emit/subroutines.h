#pragma once

#include <map>

#include "back/cpu/emit/memory/site.h"

namespace wavelane::cpu {

/// Loads and stores as calls. A varying access is a hundred instructions in several blocks, and the time to allocate
/// registers grows faster than their number; in a kernel with many, those of one shape share a function.
/// The IR's functions cannot do this, since an access's shape is known only as it is emitted.
class Subroutines {
 public:
  explicit Subroutines(Val zeros) : zeros_(zeros) {}

  Route load(Lanes& l, const Site& site, Val mask, Vals& results);
  Route store(Lanes& l, const Site& site, Val mask, llvm::ArrayRef<Term> values);

 private:
  struct Subroutine {
    llvm::Function* function = nullptr;
    Route route = Route::Scalar;
  };
  struct Access;

  Route call(Lanes& l, Access access, Vals& results);
  Subroutine define(Lanes& l, const Access& access, llvm::ArrayRef<Val> arguments);

  Val zeros_;
  std::map<std::vector<uintptr_t>, Subroutine> subroutines_;
};

}  // namespace wavelane::cpu
