// Each parser of ours, as a function that must survive any input.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace wavelane::fuzz {

struct Parser {
  const char* name;
  /// Throws InputError for bad input. Any other exception is a fault.
  void (*parse)(const std::string& input);
  /// Good inputs, from the source tree in the current folder.
  std::vector<std::string> (*samples)();

  /// Whether the input was good.
  bool accepts(const std::string& input) const;
};

std::span<const Parser> parsers();

}  // namespace wavelane::fuzz
