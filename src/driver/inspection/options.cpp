#include "driver/inspection/options.h"

#include <algorithm>
#include <filesystem>

#include "back/interp/report/naming.h"
#include "runtime/environment.h"
#include "support/refuse.h"
#include "support/text.h"

namespace wavelane::driver {
namespace {

using runtime::environment;

std::vector<std::string_view> listIn(const char* variable, char separator) {
  std::vector<std::string_view> parts;
  for (std::string_view rest = environment(variable); !rest.empty();) {
    const std::string_view part = rest.substr(0, rest.find(separator));
    if (!part.empty()) parts.push_back(part);
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
  }
  return parts;
}

std::string pathIn(const char* variable) {
  const std::string_view path = environment(variable);
  return path.empty() ? "" : std::filesystem::absolute(path).string();
}

DispatchChoice parseChoice(std::string_view text) {
  const size_t mark = text.rfind('#');
  if (mark == std::string_view::npos) return {std::string(text)};
  const uint64_t number = parseAs<uint64_t>(text.substr(mark + 1)).value_or(0);
  if (mark == 0 || number == 0) refuse("a dispatch is PIPELINE or PIPELINE#N, counted from 1, not '{}'", text);
  return {std::string(text.substr(0, mark)), number};
}

FindingKind parseKind(std::string_view name) {
  std::vector<std::string_view> names;
  for (uint8_t kind = 0; kind <= static_cast<uint8_t>(FindingKind::UnwrittenMemory); ++kind) {
    names.push_back(nameOf(FindingKind{kind}));
    if (names.back() == name) return FindingKind{kind};
  }
  refuse("there is no kind of finding '{}'; the kinds are {}", name, joined(names));
}

}  // namespace

InspectionOptions InspectionOptions::fromEnvironment() {
  InspectionOptions options{.json = pathIn("WAVELANE_JSON"),
                            .junit = pathIn("WAVELANE_JUNIT"),
                            .captureFolder = pathIn("WAVELANE_CAPTURE"),
                            .profiles = runtime::isOn("WAVELANE_PROFILE"),
                            .journal = pathIn("WAVELANE_JOURNAL")};
  for (const std::string_view text : listIn("WAVELANE_CAPTURE_DISPATCH", ';'))
    options.captures.push_back(parseChoice(text));
  if (!options.captures.empty() && options.captureFolder.empty())
    refuse("a dispatch is chosen for capture, but no folder: add --capture FOLDER, or set WAVELANE_CAPTURE");
  for (const std::string_view name : listIn("WAVELANE_ALLOW", ',')) options.allowed.push_back(parseKind(name));
  return options;
}

CheckOptions checkOptionsFromEnvironment() {
  CheckOptions options{.firstNan = runtime::isOn("WAVELANE_FIRST_NAN")};
  if (const std::string_view text = environment("WAVELANE_STEP_LIMIT"); !text.empty()) {
    options.stepLimit = parseAs<uint64_t>(text).value_or(0);
    if (options.stepLimit == 0) refuse("the step limit is a number above 0, not '{}'", text);
  }
  for (const std::string_view element : listIn("WAVELANE_WATCH", ';'))
    interp::parseWatch(options.watch.emplace_back(element));
  const std::vector<std::string_view> thread = listIn("WAVELANE_TRACE", ',');
  if (!thread.empty()) options.trace.emplace();
  for (size_t axis = 0; axis < thread.size(); ++axis) {
    const std::optional<uint32_t> id = parseAs<uint32_t>(thread[axis]);
    if (!id || axis >= 3) refuse("the traced thread is X,Y,Z, not '{}'", environment("WAVELANE_TRACE"));
    (*options.trace)[axis] = *id;
  }
  return options;
}

}  // namespace wavelane::driver
