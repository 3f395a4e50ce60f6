#include "wavelane/finding.h"

#include <algorithm>
#include <tuple>

namespace wavelane {

void Report::append(Report later) {
  printed += later.printed;
  const size_t known = findings.size();
  for (Finding& finding : later.findings) {
    const auto place = [](const Finding& f) {
      return std::tuple(f.kind, f.severity, f.line, f.column, std::string_view(f.line != 0 ? f.file : f.message));
    };
    const auto end = findings.begin() + static_cast<ptrdiff_t>(known);
    const auto same = std::find_if(findings.begin(), end, [&](const Finding& f) { return place(f) == place(finding); });
    if (same != end) {
      same->count += finding.count;
    } else {
      findings.push_back(std::move(finding));
    }
  }
}

}  // namespace wavelane
