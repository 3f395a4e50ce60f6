#include "front/spirv/translate/context.h"

#include <fmt/core.h>

namespace wavelane::spirv_reader {

void Context::checkDecorations(Id id) const {
  if (const std::optional<std::string> name = annotations.unsupported(id)) unsupported("the decoration " + *name);
}

void Context::declareOrPostpone(Id id, const std::function<void()>& declare) {
  constexpr uint64_t kWorkOfAnError = 200;
  try {
    declare();
  } catch (const CompileError& error) {
    if (id == 0 || error.diagnostics().front().kindName != infoOf(diag::Unsupported).name) throw;
    postponed_[id] = std::current_exception();
    spend(kWorkOfAnError);
  }
}

void Context::throwIfPostponed(Id id) const {
  if (const auto found = postponed_.find(id); found != postponed_.end()) std::rethrow_exception(found->second);
}

std::string Context::nameOf(Id id) const {
  const std::string name = annotations.name(id);
  return name.empty() ? fmt::format("%{}", id) : name;
}

void Context::checkWork() const {
  constexpr uint64_t kMaxWork = 4'000'000;
  if (work_ + kernel.instCount() > kMaxWork) exceed(fmt::format("the kernel has more than {} operations", kMaxWork));
}

bool Context::isInWorkgroup(const front::Place& place) const {
  if (place.inBuffer()) return place.object == blockMemory;
  return place.type != nullptr && places.isIn(place, ir::Space::GroupShared);
}

void Context::inPrologue(Location location, const std::function<void()>& build) {
  const ir::Builder current = b;
  b = ir::Builder(kernel, prologue);
  b.location = location;
  calls.addLasting(build);
  b = current;
}

}  // namespace wavelane::spirv_reader
