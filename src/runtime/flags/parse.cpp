// Compiler flags, as DXC and FXC spell them. A flag starts with `-` or `/`. Its values are the next words, or a single
// one may be in the same word: straight after a short name (`-Tcs_6_0`), or after `=`, `:` or a space.
#include "runtime/flags/parse.h"

#include <algorithm>

#include "runtime/flags/table.h"
#include "support/diagnostics.h"
#include "support/refuse.h"
#include "support/text.h"
#include "wavelane/program.h"

namespace wavelane {
namespace runtime {
namespace {

constexpr size_t kLongestShortName = 3;

/// The value that a word has after the flag's name, if it is that flag with a value.
std::optional<std::string> attachedValue(const Flag& flag, std::string_view word) {
  if (flag.values != 1 || !word.starts_with(flag.name)) return std::nullopt;
  const std::string_view rest = word.substr(flag.name.size());
  if (flag.name.ends_with('=')) return std::string(rest);
  if (rest.find_first_of("=: ") == 0) return std::string(rest.substr(1));
  if (!rest.empty() && flag.name.size() <= kLongestShortName) return std::string(rest);
  return std::nullopt;
}

/// The longest name wins, so that `-WX` is not `-W` with a value.
const Flag* findFlag(const std::string& dashed, bool hadSlash) {
  const Flag* best = nullptr;
  for (const Flag& flag : allFlags()) {
    if (dashed != flag.name && !attachedValue(flag, dashed)) continue;
    if (hadSlash && flag.name == "-W") continue;
    if (best == nullptr || flag.name.size() > best->name.size()) best = &flag;
  }
  if (best != nullptr || !hadSlash) return best;
  // FXC takes any letter case.
  for (const Flag& flag : allFlags()) {
    if (inLowerCase(flag.name) == inLowerCase(dashed)) return &flag;
  }
  return nullptr;
}

}  // namespace

std::optional<ParsedFlag> parseFlag(std::span<const std::string> words) {
  if (words.empty() || words[0].find_first_of("-/") != 0) return std::nullopt;
  const std::string dashed = "-" + words[0].substr(1);
  const Flag* flag = findFlag(dashed, words[0][0] == '/');
  if (flag == nullptr) return std::nullopt;
  if (std::optional<std::string> value = attachedValue(*flag, dashed)) return ParsedFlag{flag->name, {*value}};
  if (words.size() <= flag->values) {
    refuse("{}: it needs {}", flag->name, flag->values == 1 ? "a value" : fmt::format("{} values", flag->values));
  }
  const auto values = words.subspan(1, flag->values);
  return ParsedFlag{flag->name, {values.begin(), values.end()}, 1 + flag->values};
}

std::string suggestFlag(std::string_view word) {
  std::vector<std::string> names;
  for (const Flag& flag : allFlags()) names.emplace_back(flag.name);
  return suggestName(word.substr(0, word.find('=')), names);
}

}  // namespace runtime

size_t applyFlag(CompileOptions& options, std::span<const std::string> arguments) {
  if (arguments.empty()) return 0;
  // A script leaves an empty word where it has no flag to give.
  if (arguments[0].empty()) return 1;
  if (arguments[0].starts_with('@')) {
    applyFlags(options, runtime::readResponseFile(arguments[0].substr(1)));
    return 1;
  }
  const std::optional<runtime::ParsedFlag> parsed = runtime::parseFlag(arguments);
  if (!parsed) return 0;
  const runtime::Flag& flag = *std::ranges::find(runtime::allFlags(), parsed->name, &runtime::Flag::name);
  const std::string_view name = flag.name.substr(0, flag.name.find('='));
  if (!flag.refusal.empty()) refuse("{} is not supported here: {}", name, flag.refusal);
  try {
    if (flag.apply != nullptr) flag.apply(options, parsed->values);
  } catch (const InputError& error) {
    refuse("{}: {}", name, error.what());
  }
  return parsed->words;
}

void applyFlags(CompileOptions& options, std::span<const std::string> flags) {
  while (!flags.empty()) {
    const size_t taken = applyFlag(options, flags);
    if (taken == 0) refuse("unknown compiler flag '{}'{}", flags.front(), runtime::suggestFlag(flags.front()));
    flags = flags.subspan(taken);
  }
}

}  // namespace wavelane
