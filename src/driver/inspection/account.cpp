#include "driver/inspection/account.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace wavelane::driver {
namespace {

using Row = nlohmann::json;

/// Only this file reads a line, so its parts go by position.
Row rowOf(const Finding& finding) {
  const Row binding = finding.binding ? Row::array({finding.binding->set, finding.binding->binding}) : Row();
  const auto [line, column, endLine, endColumn] = finding.range;
  return Row::array({finding.kind, finding.severity, finding.count, finding.message, finding.text, finding.file,
                     finding.line, finding.column, finding.pipeline, finding.dispatch, binding,
                     Row::array({line, column, endLine, endColumn})});
}

Finding findingOf(const Row& row) {
  Finding finding;
  row.at(0).get_to(finding.kind);
  row.at(1).get_to(finding.severity);
  row.at(2).get_to(finding.count);
  row.at(3).get_to(finding.message);
  row.at(4).get_to(finding.text);
  row.at(5).get_to(finding.file);
  row.at(6).get_to(finding.line);
  row.at(7).get_to(finding.column);
  row.at(8).get_to(finding.pipeline);
  row.at(9).get_to(finding.dispatch);
  if (const Row& binding = row.at(10); !binding.is_null()) finding.binding = VulkanBinding{binding[0], binding[1]};
  const Row& range = row.at(11);
  finding.range = {range[0], range[1], range[2], range[3]};
  return finding;
}

}  // namespace

std::string Account::toLine() const {
  Row uses = Row::array();
  for (const auto& [name, use] : pipelines)
    uses.push_back(Row::array({name, use.dispatches, use.seconds, use.slowest, use.slowestSeconds}));
  Row found = Row::array();
  for (const auto& [shader, report] : findings) {
    for (const Finding& finding : report.findings) found.push_back(Row::array({shader, rowOf(finding)}));
  }
  return Row::array({uses, found, captures, failures}).dump(-1, ' ', false, Row::error_handler_t::replace);
}

std::optional<Account> Account::fromLine(std::string_view line) try {
  const Row parts = Row::parse(line);
  Account account;
  for (const Row& use : parts.at(0)) account.pipelines[use.at(0)] = {use.at(1), use.at(2), use.at(3), use.at(4)};
  for (const Row& found : parts.at(1)) account.findings[found.at(0)].findings.push_back(findingOf(found.at(1)));
  parts.at(2).get_to(account.captures);
  parts.at(3).get_to(account.failures);
  return account;
} catch (const Row::exception&) {
  return std::nullopt;
}

void Account::add(const Account& later) {
  for (const auto& [name, added] : later.pipelines) {
    PipelineUse& use = pipelines[name];
    use.dispatches += added.dispatches;
    use.seconds += added.seconds;
    if (use.slowest != 0 && added.slowestSeconds <= use.slowestSeconds) continue;
    use.slowest = added.slowest;
    use.slowestSeconds = added.slowestSeconds;
  }
  for (const auto& [shader, report] : later.findings) findings[shader].append(report);
  std::ranges::copy(later.captures, std::back_inserter(captures));
  std::ranges::copy(later.failures, std::back_inserter(failures));
}

Report Account::allFindings() const {
  Report all;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    for (const auto& [shader, report] : findings) {
      std::ranges::copy_if(report.findings, std::back_inserter(all.findings),
                           [&](const Finding& finding) { return finding.severity == severity; });
    }
  }
  return all;
}

}  // namespace wavelane::driver
