#include "support/check.h"

#include <fmt/core.h>

#include "wavelane/error.h"

namespace wavelane {

void internalError(std::string_view what, const char* file, int line) {
  std::string_view path = file;
  throw Error(fmt::format("internal error: {} ({}:{})", what, path.substr(path.rfind('/') + 1), line));
}

}  // namespace wavelane
