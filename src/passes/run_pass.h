// Every change to a kernel goes through here, so that it can be checked and shown.
#pragma once

#include <string_view>
#include <type_traits>
#include <utility>

#include "ir/ir.h"

namespace wavelane::passes {

/// Validates the kernel if WAVELANE_VALIDATE_PASSES is set, as it is in the tests, and shows it to its `afterPass`.
void finishPass(std::string_view name, const ir::Kernel& kernel);

/// Gives what the pass returns.
template <class Pass>
auto runPass(std::string_view name, ir::Kernel& kernel, const Pass& pass) {
  if constexpr (std::is_void_v<std::invoke_result_t<Pass>>) {
    pass();
    finishPass(name, kernel);
  } else {
    auto result = pass();
    finishPass(name, kernel);
    return result;
  }
}

}  // namespace wavelane::passes

/// Calls `pass(kernel, ...)` through runPass, under the function's own name.
#define RUN_PASS(pass, kernel, ...) \
  ::wavelane::passes::runPass(#pass, kernel, [&] { return pass(kernel __VA_OPT__(, ) __VA_ARGS__); })
