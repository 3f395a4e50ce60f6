// The table of diagnostic_kinds.def. Only code that names a kind includes this, so a new kind rebuilds little.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/diagnostics.h"

namespace wavelane {

enum class DiagnosticKind : uint8_t {
#define KIND(enumerator, name, severity) enumerator,
#include "support/diagnostic_kinds.def"
#undef KIND
};

/// For short calls: `fail(diag::Syntax, ...)`.
namespace diag {
using enum DiagnosticKind;
}  // namespace diag

struct DiagnosticKindInfo {
  std::string_view name;
  Severity severity;
};

inline constexpr DiagnosticKindInfo kDiagnosticKinds[] = {
#define KIND(enumerator, name, severity) {name, Severity::severity},
#include "support/diagnostic_kinds.def"
#undef KIND
};

constexpr const DiagnosticKindInfo& infoOf(DiagnosticKind kind) { return kDiagnosticKinds[static_cast<size_t>(kind)]; }

}  // namespace wavelane
