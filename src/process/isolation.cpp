#include "process/isolation.h"

#include "process/fork.h"
#include "process/modes.h"
#include "process/stack.h"

namespace wavelane::process {

void isolated(const std::function<void()>& work) {
  const DelayFork delay;
  const StandardFloats floats;
  const StandardLocale locale;
  if (Stack::isCurrent()) return work();
  Stack().run(work);
}

}  // namespace wavelane::process
