#include "driver/inspection/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/file.h"
#include "outcome/json.h"
#include "outcome/junit.h"
#include "support/diagnostics.h"
#include "support/severity.h"

namespace wavelane::driver {
namespace {

using NamedUse = std::pair<std::string, PipelineUse>;

std::vector<NamedUse> slowestFirst(const Account& account) {
  std::vector<NamedUse> uses(account.pipelines.begin(), account.pipelines.end());
  std::ranges::sort(uses, std::greater(), [](const NamedUse& use) { return use.second.seconds; });
  return uses;
}

PipelineUse totalOf(const Account& account) {
  PipelineUse total;
  for (const auto& [name, use] : account.pipelines) {
    total.dispatches += use.dispatches;
    total.seconds += use.seconds;
  }
  return total;
}

std::vector<Diagnostic> failuresOf(const Account& account) {
  std::vector<Diagnostic> failures;
  for (const std::string& message : account.failures)
    failures.push_back(describe(SourceMap(), Severity::Error, {}, message));
  return failures;
}

std::string profileOf(const Account& account) {
  const PipelineUse total = totalOf(account);
  std::string table = fmt::format("{:>11} {:>6} {:>11} {:>11}  {}\n", "Total ms", "Share", "Dispatches", "Slowest ms",
                                  "Pipeline, and its slowest dispatch");
  for (const auto& [name, use] : slowestFirst(account)) {
    table +=
        fmt::format("{:11.3f} {:5.1f}% {:11} {:11.3f}  {}#{}\n", 1000 * use.seconds, 100 * use.seconds / total.seconds,
                    use.dispatches, 1000 * use.slowestSeconds, name, use.slowest);
  }
  return table + fmt::format("{:11.3f} {:6} {:11} {:11}  in all\n", 1000 * total.seconds, "", total.dispatches, "");
}

/// The whole finding was printed when it was made, but the program may have hidden that.
std::string lineOf(const Finding& finding) {
  const std::string place = finding.line != 0 ? fmt::format("{}:{}: ", finding.file, finding.line) : "";
  const std::string first =
      finding.dispatch != 0 ? fmt::format(", first in {}#{}", finding.pipeline, finding.dispatch) : "";
  return fmt::format("  {}{}: {} [{}, {}{}]\n", place, nameOf(finding.severity), finding.message, nameOf(finding.kind),
                     counted(finding.count, "time", "times"), first);
}

std::string jsonText(const Summary& summary) {
  Json json = jsonOf(summary.outcome());
  json.erase("printed");
  json["dispatches"] = totalOf(summary.account).dispatches;
  json["pipelines"] = Json::array();
  for (const auto& [name, use] : slowestFirst(summary.account)) {
    json["pipelines"].push_back({{"name", name},
                                 {"dispatches", use.dispatches},
                                 {"total_ms", 1000 * use.seconds},
                                 {"slowest_dispatch", use.slowest},
                                 {"slowest_ms", 1000 * use.slowestSeconds}});
  }
  json["captures"] = summary.account.captures;
  return dump(json);
}

/// A test for the program, and one for each pipeline.
std::string junitText(const Summary& summary) {
  std::map<std::string, Outcome> pipelines;
  for (const auto& [name, use] : summary.account.pipelines) pipelines[name].seconds = use.seconds;
  for (const Finding& finding : summary.account.allFindings().findings)
    pipelines[finding.pipeline].report.findings.push_back(finding);
  std::vector<Outcome> tests = {summary.outcome()};
  tests[0].report = {};
  if (tests[0].job.empty()) tests[0].job = "program";
  for (auto& [name, outcome] : pipelines) {
    outcome.job = name.empty() ? "transfers" : name;
    tests.push_back(std::move(outcome));
  }
  return toJunit(tests);
}

}  // namespace

Outcome Summary::outcome() const {
  Outcome outcome = program.value_or(Outcome());
  outcome.device = checks ? "check" : "cpu";
  outcome.report = account.allFindings();
  std::ranges::move(failuresOf(account), std::back_inserter(outcome.failures));
  return outcome;
}

std::string Summary::text() const {
  const uint64_t dispatches = totalOf(account).dispatches;
  std::string text;
  if (options.profiles && dispatches != 0) text += profileOf(account);
  for (const std::string& job : account.captures) text += fmt::format("Wavelane captured {}\n", job);
  for (const DispatchChoice& choice : options.captures) {
    const bool ran = std::ranges::any_of(account.pipelines, [&](const auto& entry) {
      return choice.matches(entry.first, std::min(entry.second.dispatches, choice.dispatch));
    });
    if (ran) continue;
    text += fmt::format("warning: there was no dispatch {}#{} to capture; --profile lists the pipelines\n",
                        choice.pipeline, choice.dispatch);
  }
  for (const Diagnostic& failure : failuresOf(account)) text += failure.text;
  if (dispatches == 0 && (checks || options.profiles)) {
    text +=
        "warning: the program dispatched nothing on Wavelane; if it skips devices that are no GPU, try "
        "--pose-as-gpu\n";
  }
  const Report report = account.allFindings();
  if (!checks && report.findings.empty()) return text;
  text += fmt::format("Wavelane {} {} of {}, and found {}{}\n", checks ? "checked" : "ran",
                      counted(dispatches, "dispatch", "dispatches"),
                      counted(account.pipelines.size(), "pipeline", "pipelines"), tally(report),
                      report.findings.empty() ? "." : ":");
  for (const Finding& finding : report.findings) text += lineOf(finding);
  return text;
}

void Summary::writeFiles() const {
  io::OutputFiles files;
  if (!options.json.empty()) files.stage(options.json, jsonText(*this));
  if (!options.junit.empty()) files.stage(options.junit, junitText(*this));
  files.commit();
}

}  // namespace wavelane::driver
