#include "io/columns.h"

#include <algorithm>
#include <unordered_map>

#include "support/refuse.h"
#include "support/text.h"

namespace wavelane::io {

std::optional<std::vector<size_t>> columnsByName(std::span<const std::string> heading,
                                                 std::span<const std::string> fields) {
  std::unordered_map<std::string, size_t> byName;
  for (size_t field = 0; field < fields.size(); ++field) byName.emplace(fields[field], field);
  for (size_t field = 0; field < fields.size(); ++field) byName.emplace(inLowerCase(fields[field]), field);
  std::vector<size_t> columns(fields.size(), SIZE_MAX);
  size_t named = 0;
  std::optional<size_t> misplaced;
  for (size_t column = 0; column < heading.size(); ++column) {
    const std::string& name = heading[column];
    const auto found = byName.find(byName.contains(name) ? name : inLowerCase(name));
    if (name.empty() || found == byName.end()) continue;
    ++named;
    columns[found->second] = column;
    if (!misplaced && found->second != column % fields.size()) misplaced = column;
  }
  if (named != 0 && named == fields.size() && std::ranges::count(columns, SIZE_MAX) == 0) return columns;
  if (!misplaced) return std::nullopt;
  refuse("its column {} is '{}', where an element has '{}'; name each field once, or keep their order", *misplaced + 1,
         heading[*misplaced], fields[*misplaced % fields.size()]);
}

std::vector<std::string> splitAtCommas(std::string_view list) {
  std::vector<std::string> items(1);
  for (const char letter : list) {
    if (letter == ',') {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  return items;
}

std::string otherColumns(std::span<const std::string> heading, std::span<const size_t> chosen) {
  std::vector<std::string> others(heading.begin(), heading.end());
  for (const size_t column : chosen) others[column].clear();
  std::erase(others, "");
  return others.empty() ? "" : "other columns: " + joined(others);
}

}  // namespace wavelane::io
