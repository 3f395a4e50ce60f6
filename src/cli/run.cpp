// run, check, diff and devices.
#include <algorithm>

#include "cli/commands.h"
#include "cli/load_job.h"
#include "cli/output.h"
#include "cli/session.h"
#include "cli/writers/json.h"
#include "job/results.h"

namespace wavelane::cli {
namespace {

std::optional<Diagnostic> disagreement(Session& session, const job::Plan& plan, const std::array<Device, 2>& devices,
                                       const std::array<std::string, 2>& names, std::optional<double> tolerance) {
  job::Runner first(plan, devices[0]);
  job::Runner second(plan, devices[1]);
  first.prepare();
  second.prepare();
  std::optional<Diagnostic> found;
  session.guard([&] { found = job::findDisagreement(first, names[0], second, names[1], tolerance); });
  return found;
}

Report compareWaveSizes(const Arguments& arguments, const job::Plan& plan) {
  const std::vector<unsigned>& sizes = arguments.waveSizes;
  if (sizes.size() == 1) refuse("--wave-sizes takes two or more, such as 4,32,64");
  Session session(arguments, false);
  std::vector<Finding> findings;
  for (size_t other = 1; other < sizes.size() && findings.empty(); ++other) {
    const auto name = [&](size_t index) { return fmt::format("waves of {}", sizes[index]); };
    const std::array devices = {session.device("check", sizes[0], plan.job().vulkanRules),
                                session.device("check", sizes[other], plan.job().vulkanRules)};
    if (const auto found = disagreement(session, plan, devices, {name(0), name(other)}, std::nullopt)) {
      findings.push_back({*found, FindingKind::WaveSize});
    }
  }
  std::ranges::copy_if(session.takeReport().findings, std::back_inserter(findings),
                       [](const Finding& finding) { return finding.severity == Severity::Error; });
  return {findings};
}

Outcome runJob(const Arguments& arguments, const std::string& device) {
  const job::Job job = loadJob(arguments, arguments.paths[0]);
  const job::Plan plan(job);
  review(arguments, plan);
  Report waves = compareWaveSizes(arguments, plan);
  Outcome outcome = Session(arguments, !arguments.json).run(plan, device);
  outcome.report.append(std::move(waves));
  return outcome;
}

}  // namespace

int runCommand(const Arguments& arguments) { return conclude(arguments, runJob(arguments, arguments.device)); }

int checkCommand(const Arguments& arguments) {
  const Outcome outcome = runJob(arguments, "check");
  const int status = conclude(arguments, outcome);
  if (!arguments.json) print(fmt::format("The checker found {}.\n", tally(outcome.report)));
  return status;
}

int diffCommand(const Arguments& arguments) {
  const std::vector<std::string>& names = arguments.devices;
  if (names.size() != 2) refuse("--devices takes two, such as cpu,gpu");
  const job::Job job = loadJob(arguments, arguments.paths[0]);
  const job::Plan plan(job);
  review(arguments, plan);
  Session session(arguments, false);
  const std::array devices = {session.device(names[0], job), session.device(names[1], job)};
  Outcome outcome;
  if (auto found = disagreement(session, plan, devices, {names[0], names[1]}, arguments.tolerance)) {
    outcome.failures.push_back(std::move(*found));
  } else if (!arguments.json) {
    print(fmt::format("{} and {} agree after every step.\n", names[0], names[1]));
  }
  outcome.report = session.takeReport();
  return conclude(arguments, outcome);
}

int devicesCommand(const Arguments& arguments) {
  const std::vector<DeviceInfo> devices = Device::list();
  if (arguments.json) {
    print(toJson(devices));
  } else {
    for (const DeviceInfo& device : devices) print(fmt::format("{:<7}{}\n", device.name, device.description));
  }
  return kSuccess;
}

}  // namespace wavelane::cli
