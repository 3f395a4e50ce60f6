// Make and Ninja read the same kind of file by different rules. They agree on how to write a space, `#`, `:` and `$`.
// Make has more special characters, whose escapes Ninja takes for part of the name. Those names are written as Make
// needs them, because Ninja's mistake is the harmless one: it finds no such file, and builds again.
#include "cli/writers/depfile.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "support/refuse.h"

namespace wavelane::cli {
namespace {

enum class Role : uint8_t { Plain, MakeTarget, MakeSource };

/// Make takes a list of sources for an assignment if its first word has an `=`, or its second starts with one. These
/// two words push the names past that. Make expands them to nothing, and Ninja skips them.
constexpr std::string_view kNoAssignment = "$^ $^ ";

/// How many times the reader removes a backslash from before the letter.
unsigned escapesFor(char letter, Role role) {
  if (letter == ' ' || letter == '#' || letter == ':') return 1;
  if (role == Role::Plain) return 0;
  // Make looks for the semicolon that starts a recipe both before and after it expands a line.
  if (letter == ';') return 2;
  return letter == (role == Role::MakeTarget ? '%' : '|') ? 1 : 0;
}

std::string escaped(const std::string& path, Role role) {
  if (path.find_first_of("\t\r\n") != std::string::npos || path.ends_with('\\')) {
    refuse("a depfile cannot name a path that has a tab or a line break, or that ends in a backslash");
  }
  std::string text;
  size_t backslashes = 0;
  for (const char letter : path) {
    // Backslashes stand for themselves, except before an escape, which doubles them.
    for (unsigned round = 0; round < escapesFor(letter, role); ++round) {
      text.append(backslashes + 1, '\\');
      backslashes = 2 * backslashes + 1;
    }
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    if (letter == '$') {
      text += "$$";
    } else if (letter == '=' && role == Role::MakeTarget) {
      text += "$(strip =)";
    } else {
      text += letter;
    }
  }
  return text;
}

}  // namespace

std::string depfile(const std::string& target, std::span<const std::string> sources, bool plain) {
  const auto hasEquals = [](const std::string& path) { return path.find('=') != std::string::npos; };
  std::string text = escaped(target, plain ? Role::Plain : Role::MakeTarget) + ": ";
  if (!plain && std::ranges::any_of(sources, hasEquals)) text += kNoAssignment;
  for (const std::string& source : sources) text += escaped(source, plain ? Role::Plain : Role::MakeSource) + ' ';
  text.back() = '\n';
  return text;
}

}  // namespace wavelane::cli
