#include "front/spirv/translate/context.h"

#include <fmt/core.h>

namespace wavelane::spirv_reader {

void Context::checkDecorations(Id id) const {
  if (const std::optional<std::string> name = annotations.unsupported(id)) unsupported("the decoration " + *name);
}

void Context::checkWork() const {
  constexpr uint64_t kMaxWork = 4'000'000;
  if (work_ + kernel.instCount() > kMaxWork)
    fail(fmt::format("the kernel has more than {} operations once inlined", kMaxWork));
}

void Context::inPrologue(Location location, const std::function<void()>& build) {
  const ir::Builder current = b;
  b = ir::Builder(kernel, prologue);
  b.location = location;
  build();
  b = current;
}

}  // namespace wavelane::spirv_reader
