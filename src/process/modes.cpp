#include "process/modes.h"

namespace wavelane::process {

void StandardFloats::change() {
  traps_ = fegetexcept();
  fegetmode(&saved_);
  fesetmode(FE_DFL_MODE);
}

void StandardFloats::restore() const {
  // On x87, an exception that we raised would trap at the host's next instruction.
  if (traps_ > 0) std::feclearexcept(traps_);
  fesetmode(&saved_);
}

// For "C", the C library hands out a static object, which needs no freeing.
StandardLocale::StandardLocale() : saved_(uselocale(newlocale(LC_ALL_MASK, "C", nullptr))) {}

}  // namespace wavelane::process
