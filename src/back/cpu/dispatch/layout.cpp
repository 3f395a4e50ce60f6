#include "back/cpu/dispatch/layout.h"

namespace wavelane::cpu {

Layout Layouts::choose(uint32_t firstInX, uint32_t groupsInX) const {
  if (firstInX % packed.groups != 0) return linear;
  const auto slots = [&](const Layout& layout) {
    return divideUp(groupsInX, layout.groups) * layout.steps() * layout.lanes;
  };
  // Whole rows make memory access dense, which is worth idle lanes; and a narrow register is no quicker than a wide
  // one.
  if (slots(packed) / packed.width > 2 * slots(linear) / linear.width || (groupsInX == 1 && packed.groups > 1)) {
    return linear;
  }
  Layout layout = packed;
  layout.partialPacks = groupsInX % layout.groups != 0;
  return layout;
}

}  // namespace wavelane::cpu
