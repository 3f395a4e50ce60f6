// Everything that `--json` prints. Each result is one object and a line break.
#pragma once

#include <span>
#include <string>

#include "outcome/outcome.h"
#include "wavelane/program.h"

namespace wavelane::cli {

struct Timing {
  double medianMs = 0;
  double minMs = 0;
  double compileMs = 0;
  size_t runs = 0;
  std::string advice;
};

std::string toJson(const Outcome& outcome, const Timing* timing = nullptr);
std::string toJson(std::span<const Outcome> tests);
std::string toJson(std::span<const DeviceInfo> devices);
std::string toJson(const Program& program, std::span<const std::string> entryPoints);
std::string compiledJson(const Program& program, std::span<const std::string> entryPoints,
                         const std::vector<Diagnostic>& warnings, const std::string& listing);

}  // namespace wavelane::cli
