#include "passes/run_pass.h"

#include <fmt/core.h>

#include <cstdlib>

#include "ir/text.h"
#include "ir/validate.h"
#include "wavelane/error.h"

namespace wavelane::passes {

void finishPass(std::string_view name, const ir::Kernel& kernel) {
  static const bool validates = std::getenv("WAVELANE_VALIDATE_PASSES") != nullptr;
  if (const size_t qualifier = name.rfind(':'); qualifier != std::string_view::npos) name.remove_prefix(qualifier + 1);
  if (kernel.afterPass) kernel.afterPass(name, ir::print(kernel));
  if (!validates) return;
  try {
    ir::validate(kernel);
  } catch (const Error& error) {
    throw Error(fmt::format("after {}: {}", name, error.what()));
  }
}

}  // namespace wavelane::passes
