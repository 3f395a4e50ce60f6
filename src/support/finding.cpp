#include "wavelane/finding.h"

#include <algorithm>
#include <span>

namespace wavelane {
namespace {

/// A finding's text ends with its likely fix.
std::string_view lastLine(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  return text.substr(text.rfind('\n') + 1);
}

bool isRepeat(const Finding& known, const Finding& later) {
  if (known.kind != later.kind || known.severity != later.severity) return false;
  if (known.line != later.line || known.column != later.column) return false;
  if (known.line == 0) return known.message == later.message;
  // One access may have races that need different cures: a barrier, say, helps only within a group.
  return known.file == later.file && (known.kind != FindingKind::Race || lastLine(known.text) == lastLine(later.text));
}

}  // namespace

void Report::append(Report later) {
  printed += later.printed;
  const size_t knownCount = findings.size();
  for (Finding& finding : later.findings) {
    const std::span<Finding> known = std::span(findings).first(knownCount);
    const auto same = std::ranges::find_if(known, [&](const Finding& earlier) { return isRepeat(earlier, finding); });
    if (same != known.end()) {
      same->count += finding.count;
    } else {
      findings.push_back(std::move(finding));
    }
  }
}

}  // namespace wavelane
