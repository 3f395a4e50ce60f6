// Compiler flags, as DXC and FXC spell them.
#include <algorithm>

#include "runtime/state.h"
#include "support/diagnostics.h"
#include "support/text.h"

namespace wavelane {
namespace {

using Values = std::span<const std::string>;

uint32_t wholeNumber(std::string_view text) {
  const auto value = parseAs<uint32_t>(text);
  if (!value) refuse("'{}' is not a whole number", text);
  return *value;
}

std::pair<std::string, std::string> assignment(const std::string& text, const char* implied = nullptr) {
  const size_t equals = text.find('=');
  if (equals != std::string::npos) return {text.substr(0, equals), text.substr(equals + 1)};
  if (implied == nullptr) refuse("'{}' is not of the form NAME=VALUE", text);
  return {text, implied};
}

void setGroupSize(CompileOptions& options, Values values) {
  options.groupSize = {1, 1, 1};
  std::string_view rest = values[0];
  for (uint32_t& side : *options.groupSize) {
    const size_t comma = rest.find(',');
    side = wholeNumber(rest.substr(0, comma));
    if (comma == std::string_view::npos) return;
    rest.remove_prefix(comma + 1);
  }
  refuse("a group has at most three sizes");
}

void specialize(CompileOptions& options, Values values) {
  auto [name, value] = assignment(values[0]);
  options.specializations[name] = std::move(value);
}

template <char kClass>
void shiftBindings(CompileOptions& options, Values values) {
  const auto space = values[1] == "all" ? std::nullopt : std::optional(wholeNumber(values[1]));
  options.bindingShifts.push_back({kClass, wholeNumber(values[0]), space});
}

struct Flag {
  std::string_view name;
  size_t values;
  void (*apply)(CompileOptions&, Values);
};

constexpr Flag kFlags[] = {
    {"-D", 1, [](CompileOptions& o, Values v) { o.defines.push_back(assignment(v[0], "1")); }},
    {"-I", 1, [](CompileOptions& o, Values v) { o.includeFolders.push_back(v[0]); }},
    {"-T", 1, [](CompileOptions& o, Values v) { o.profile = v[0]; }},
    {"-HV", 1, [](CompileOptions& o, Values v) { o.hlslVersion = v[0] == "202x" ? 2029 : wholeNumber(v[0]); }},
    {"-Zpr", 0, [](CompileOptions& o, Values) { o.rowMajor = true; }},
    {"-Zpc", 0, [](CompileOptions& o, Values) { o.rowMajor = false; }},
    {"-Gis", 0, [](CompileOptions& o, Values) { o.strictFloats = true; }},
    {"-enable-16bit-types", 0, [](CompileOptions& o, Values) { o.enable16BitTypes = true; }},
    {"--map-include", 1, [](CompileOptions& o, Values v) { o.includePrefixes.push_back(assignment(v[0])); }},
    {"--group-size", 1, setGroupSize},
    {"--specialize", 1, specialize},
    {"-fvk-b-shift", 2, shiftBindings<'b'>},
    {"-fvk-t-shift", 2, shiftBindings<'t'>},
    {"-fvk-s-shift", 2, shiftBindings<'s'>},
    {"-fvk-u-shift", 2, shiftBindings<'u'>},
};

/// Build scripts pass these, and they ask for nothing that would change a result.
constexpr std::string_view kIgnored[] = {"-O0",
                                         "-O1",
                                         "-O2",
                                         "-O3",
                                         "-Od",
                                         "-Zi",
                                         "-Zs",
                                         "-Zss",
                                         "-Zsb",
                                         "-Vd",
                                         "-Ges",
                                         "-Gfa",
                                         "-Gfp",
                                         "-nologo",
                                         "-spirv",
                                         "-Qembed_debug",
                                         "-Qstrip_debug",
                                         "-Qstrip_priv",
                                         "-Qstrip_reflect",
                                         "-Qstrip_rootsignature",
                                         "-all_resources_bound",
                                         "-all-resources-bound",
                                         "-enable_unbounded_descriptor_tables",
                                         "-fvk-use-dx-layout",
                                         "-fspv-target-env=vulkan1.2",
                                         "-fspv-target-env=vulkan1.3"};

}  // namespace

size_t applyFlag(CompileOptions& options, std::span<const std::string> arguments) {
  if (arguments.empty()) return 0;
  const std::string& first = arguments.front();
  if (std::ranges::find(kIgnored, first) != std::end(kIgnored)) return 1;
  for (const Flag& flag : kFlags) {
    if (!first.starts_with(flag.name)) continue;
    std::string attached = first.substr(flag.name.size());
    if (!attached.empty() && (flag.values != 1 || (flag.name.starts_with("--") && attached[0] != '='))) continue;
    try {
      if (!attached.empty()) {
        if (attached[0] == '=' || attached[0] == ' ') attached.erase(0, 1);
        flag.apply(options, {&attached, 1});
        return 1;
      }
      if (arguments.size() <= flag.values) refuse("it needs {}", flag.values == 1 ? "a value" : "two values");
      flag.apply(options, arguments.subspan(1));
      return 1 + flag.values;
    } catch (const InputError& error) {
      refuse("{}: {}", flag.name, error.what());
    }
  }
  return 0;
}

void applyFlags(CompileOptions& options, std::span<const std::string> flags) {
  while (!flags.empty()) {
    const size_t taken = applyFlag(options, flags);
    if (taken == 0) {
      std::vector<std::string> names;
      for (const Flag& flag : kFlags) names.emplace_back(flag.name);
      refuse("unknown compiler flag '{}'{}", flags.front(), suggestName(flags.front(), names));
    }
    flags = flags.subspan(taken);
  }
}

}  // namespace wavelane
