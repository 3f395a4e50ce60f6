#pragma once

#include <span>
#include <string>

namespace wavelane::cli {

/// The rule that makes `target` depend on `sources`, for Make and Ninja. A `plain` rule has only the escapes that
/// Ninja and CMake know, so Make may misread a name that has one of its special characters.
std::string depfile(const std::string& target, std::span<const std::string> sources, bool plain);

}  // namespace wavelane::cli
