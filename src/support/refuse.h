#pragma once

#include <fmt/core.h>

#include <utility>

#include "wavelane/error.h"

namespace wavelane {

/// Throws an InputError.
template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw InputError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace wavelane
