#pragma once

#include "support/refuse.h"
#include "wavelane/format.h"

namespace wavelane::texel {

/// Throws unless a caller's memory holds exactly that many texels.
inline void checkBytes(const FormatInfo& info, Size3 size, size_t bytes) {
  if (bytes == info.byteCount(size)) return;
  refuse("{} x {} x {} texels of {} take {} bytes, not {}", size[0], size[1], size[2], info.name, info.byteCount(size),
         bytes);
}

}  // namespace wavelane::texel
