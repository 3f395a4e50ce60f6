#pragma once

#include "support/source.h"
#include "wavelane/finding.h"

namespace wavelane::interp {

/// Whether a `wavelane: allow(KIND)` comment is on this line, or alone on the line before.
bool isAllowed(const SourceMap& sources, Location location, FindingKind kind);

}  // namespace wavelane::interp
