// Everything that `--json` prints. Each result is one object and a line break.
#pragma once

#include <span>
#include <string>

#include "cli/outcome.h"
#include "wavelane/program.h"

namespace wavelane::cli {

std::string toJson(const Outcome& outcome, const Timing* timing = nullptr);
std::string toJson(std::span<const Outcome> tests);
std::string toJson(std::span<const DeviceInfo> devices);
std::string toJson(const Program& program, std::span<const std::string> entryPoints);
std::string compiledJson(const Program& program, std::span<const std::string> entryPoints, const std::string& listing);

/// With U+FFFD in place of whatever is not UTF-8.
std::string asUtf8(const std::string& text);

}  // namespace wavelane::cli
