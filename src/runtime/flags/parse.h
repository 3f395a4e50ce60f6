// The spelling of compiler flags, for the command line, which has flags of its own among them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wavelane::runtime {

struct ParsedFlag {
  std::string_view name;  ///< As the table has it, such as "-Fo" for `/Fox.spv`.
  std::vector<std::string> values;
  size_t words = 1;  ///< How many it took.
};

/// The flag that the words start with, if they do. Throws InputError if it lacks a value.
std::optional<ParsedFlag> parseFlag(std::span<const std::string> words);

/// The words of the file that `@PATH` names, with those of the response files in it.
std::vector<std::string> readResponseFile(const std::string& path);

/// "; did you mean '-Zpr'?", or nothing.
std::string suggestFlag(std::string_view word);

}  // namespace wavelane::runtime
