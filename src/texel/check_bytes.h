#pragma once

#include <string>

#include "wavelane/error.h"
#include "wavelane/format.h"

namespace wavelane::texel {

/// Throws unless a caller's memory holds exactly that many texels.
inline void checkBytes(const FormatInfo& info, Size3 size, size_t bytes) {
  if (bytes == info.byteCount(size)) return;
  using std::to_string;
  throw InputError(to_string(size[0]) + " x " + to_string(size[1]) + " x " + to_string(size[2]) + " texels of " +
                   std::string(info.name) + " take " + to_string(info.byteCount(size)) + " bytes, not " +
                   to_string(bytes));
}

}  // namespace wavelane::texel
