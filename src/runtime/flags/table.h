// Every flag of FXC and DXC, and what becomes of it here.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "wavelane/compile_options.h"

namespace wavelane::runtime {

struct Flag {
  using Values = std::span<const std::string>;

  /// One that ends in `=` has its value in the same word.
  std::string_view name;
  size_t values = 0;
  /// Null for a flag that changes no result, or that is refused.
  void (*apply)(CompileOptions&, Values) = nullptr;
  std::string_view refusal;  ///< Why it is, if it is.
};

std::span<const Flag> allFlags();

}  // namespace wavelane::runtime
