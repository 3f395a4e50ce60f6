// What the driver has seen of an application. Accounts add up, so one may cover a submission, a process, or all the
// processes under `wavelane exec`.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wavelane/finding.h"

namespace wavelane::driver {

/// Of all the pipelines that have one name.
struct PipelineUse {
  uint64_t dispatches = 0;
  double seconds = 0;
  /// The dispatch that took longest.
  uint64_t slowest = 0;
  double slowestSeconds = 0;
};

struct Account {
  /// Nothing for a line that is cut short.
  static std::optional<Account> fromLine(std::string_view line);
  std::string toLine() const;

  void add(const Account& later);
  bool empty() const { return pipelines.empty() && findings.empty() && captures.empty() && failures.empty(); }
  /// The errors first.
  Report allFindings() const;

  std::map<std::string, PipelineUse> pipelines;
  /// By the shader that they are in: only within one does a place say that a finding is a repeat.
  std::map<std::string, Report> findings;
  /// The job files that were written.
  std::vector<std::string> captures;
  /// What was asked for, and could not be done.
  std::vector<std::string> failures;
};

}  // namespace wavelane::driver
