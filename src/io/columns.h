#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace wavelane::io {

/// The heading's column for each field, if it names them all once. Case counts only where it must. Otherwise the
/// columns come in the fields' order, and a heading that contradicts that is an InputError.
std::optional<std::vector<size_t>> columnsByName(std::span<const std::string> heading,
                                                 std::span<const std::string> fields);

}  // namespace wavelane::io
