#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wavelane::io {

/// The heading's column for each field, if it names them all once. Case counts only where it must. Otherwise the
/// columns come in the fields' order, and a heading that contradicts that is an InputError.
std::optional<std::vector<size_t>> columnsByName(std::span<const std::string> heading,
                                                 std::span<const std::string> fields);

/// The items of a list such as "x,y,z".
std::vector<std::string> splitAtCommas(std::string_view list);

/// The columns that are not among those chosen, in words for Array::leftOut.
std::string otherColumns(std::span<const std::string> heading, std::span<const size_t> chosen);

}  // namespace wavelane::io
