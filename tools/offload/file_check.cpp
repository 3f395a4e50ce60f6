#include <algorithm>
#include <optional>
#include <regex>
#include <utility>

#include "test_file.h"

namespace wavelane::offload {
namespace {

struct Directive {
  std::string kind;  ///< What follows the prefix, as in "-NEXT".
  std::string pattern;
};

struct Match {
  size_t start;
  size_t end;
};

/// Any run of blanks is one space.
std::string canonical(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
  return text;
}

std::vector<Directive> directivesOf(const std::string& test, const std::string& prefix) {
  const std::regex form("(?:^|[^-\\w])" + prefix + "(-[-\\w]+)?: *(.*?) *$");
  std::vector<Directive> directives;
  for (const std::string& line : linesOf(canonical(test))) {
    std::smatch found;
    if (line.find(prefix) == std::string::npos || !std::regex_search(line, found, form)) continue;
    const Directive& directive = directives.emplace_back(Directive{found[1], found[2]});
    const bool known = directive.kind.empty() || directive.kind == "-NEXT" || directive.kind == "-SAME" ||
                       directive.kind == "-NOT" || directive.kind == "-LABEL";
    if (!known || directive.pattern.find("[[") != std::string::npos) throw Skip("it needs more of FileCheck: " + line);
  }
  if (directives.empty()) throw Skip("it has no " + prefix + " lines");
  return directives;
}

/// A pattern is plain text, with regular expressions between double braces.
std::optional<Match> find(const std::string& pattern, const std::string& output, size_t from, size_t to) {
  std::string expression;
  bool plain = true;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern.compare(i, 2, plain ? "{{" : "}}") == 0) {
      expression += plain ? "(?:" : ")";
      plain = !plain;
      ++i;
      continue;
    }
    if (plain && std::string_view("\\^$.|?*+()[]{}").find(pattern[i]) != std::string_view::npos) expression += '\\';
    expression += pattern[i];
  }
  std::cmatch found;
  if (!std::regex_search(output.data() + from, output.data() + to, found, std::regex(expression))) return std::nullopt;
  const size_t start = from + static_cast<size_t>(found.position());
  return Match{start, start + static_cast<size_t>(found.length())};
}

}  // namespace

void fileCheck(const std::string& test, const std::string& prefix, const std::string& printed) {
  const std::string output = canonical(printed);
  const std::vector<Directive> directives = directivesOf(test, prefix);
  size_t position = 0;
  std::vector<const Directive*> forbidden;
  const auto fail = [&](const Directive& directive) {
    throw Failure(prefix + directive.kind + ": " + directive.pattern + "\ndoes not hold at\n" +
                  output.substr(position, 400));
  };
  const auto advance = [&](Match match) {
    for (const Directive* directive : std::exchange(forbidden, {})) {
      if (find(directive->pattern, output, position, match.start)) fail(*directive);
    }
    position = match.end;
  };
  for (auto directive = directives.begin(); directive != directives.end(); ++directive) {
    if (directive->kind == "-NOT") {
      forbidden.push_back(&*directive);
      continue;
    }
    // Nothing matches past the next label.
    const auto label = std::ranges::find(directive, directives.end(), "-LABEL", &Directive::kind);
    const auto limit = label != directives.end() ? find(label->pattern, output, position, output.size()) : std::nullopt;
    const auto match = find(directive->pattern, output, position, limit ? limit->end : output.size());
    if (!match) fail(*directive);
    const auto lines = std::count(output.data() + position, output.data() + match->start, '\n');
    if ((directive->kind == "-NEXT" && lines != 1) || (directive->kind == "-SAME" && lines != 0)) fail(*directive);
    advance(*match);
  }
  advance({output.size(), output.size()});
}

}  // namespace wavelane::offload
