#include "back/interp/report/allowances.h"

namespace wavelane::interp {
namespace {

bool allowsIn(std::string_view line, FindingKind kind) {
  constexpr std::string_view kOpening = "wavelane: allow(";
  for (size_t start = 0; (start = line.find(kOpening)) != std::string_view::npos;) {
    line.remove_prefix(start + kOpening.size());
    if (line.substr(0, line.find(')')).find(nameOf(kind)) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace

bool isAllowed(const SourceMap& sources, Location location, FindingKind kind) {
  const Position at = sources.position(location);
  if (at.file == nullptr) return false;
  if (allowsIn(at.lineText, kind)) return true;
  const size_t start = at.lineText.data() - at.file->text.data();
  if (start == 0) return false;
  const std::string_view before = sources.position(at.file->start + (start - 1)).lineText;
  return allowsIn(before, kind) && before[before.find_first_not_of(" \t")] == '/';
}

}  // namespace wavelane::interp
