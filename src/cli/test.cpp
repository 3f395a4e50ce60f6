#include <algorithm>
#include <filesystem>

#include "cli/commands.h"
#include "cli/load_job.h"
#include "cli/output.h"
#include "cli/session.h"
#include "cli/stopwatch.h"
#include "cli/writers/json.h"
#include "outcome/junit.h"

namespace wavelane::cli {
namespace {

namespace fs = std::filesystem;

/// Hidden files and folders hold other tools' YAML.
std::vector<std::string> jobsIn(const std::string& folder) {
  std::vector<std::string> jobs;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (isJobPath(entry->path().string())) {
      jobs.push_back(entry->path().string());
    }
  }
  if (error) refuse("cannot read {}: {}", folder, error.message());
  if (jobs.empty()) refuse("{} holds no job files, whose names end in .yaml", folder);
  std::ranges::sort(jobs);
  return jobs;
}

std::vector<std::string> findJobs(const std::vector<std::string>& paths) {
  std::vector<std::string> jobs;
  for (const std::string& path : paths) {
    std::error_code error;
    if (fs::is_directory(path, error)) {
      std::ranges::move(jobsIn(path), std::back_inserter(jobs));
    } else if (error) {
      refuse("cannot read {}: {}", path, error.message());
    } else if (isJobPath(path)) {
      jobs.push_back(path);
    } else {
      refuse("{} is neither a folder nor a job file, whose name ends in .yaml", path);
    }
  }
  return jobs;
}

/// Adds the files that the job reads to `inputs`.
Outcome test(const Arguments& arguments, Session& session, const std::string& path, std::vector<std::string>& inputs) {
  const Stopwatch stopwatch;
  Outcome outcome;
  bool expects = true;
  try {
    const job::Job job = loadJob(arguments, path);
    expects = !job.expectations.empty();
    std::ranges::move(job::inputFiles(job), std::back_inserter(inputs));
    const job::Plan plan(job);
    std::ranges::move(plan.inputFiles(), std::back_inserter(inputs));
    printWarnings(plan.warnings());
    outcome = session.run(plan, arguments.device);
  } catch (const Cancelled&) {
    throw;
  } catch (...) {
    outcome = Outcome::ofCurrentError();
    outcome.report = session.takeReport();
  }
  outcome.job = path;
  outcome.seconds = stopwatch.seconds();
  if (!arguments.json) {
    const bool passed = outcome.status() == kSuccess;
    print(fmt::format("{} {}{}\n", passed ? "ok  " : "FAIL", path, passed && !expects ? " (expects nothing)" : ""));
    print(outcome.messages(Severity::Warning), stderr);
  }
  return outcome;
}

}  // namespace

int testCommand(const Arguments& arguments) {
  const std::vector<std::string> jobs = findJobs(arguments.paths);
  protectSources(jobs, {arguments.junit});
  Session session(arguments, !arguments.json);
  // A missing device is one error, not one for each job.
  session.device(arguments.device, 0);
  std::vector<Outcome> outcomes;
  std::vector<std::string> inputs;
  for (const std::string& path : jobs) outcomes.push_back(test(arguments, session, path, inputs));
  protectSources(inputs, {arguments.junit});

  if (!arguments.junit.empty()) io::writeFile(arguments.junit, toJunit(outcomes));
  const auto passed = static_cast<size_t>(std::ranges::count(outcomes, kSuccess, &Outcome::status));
  print(arguments.json ? toJson(outcomes) : fmt::format("{} passed, {} failed\n", passed, outcomes.size() - passed));
  return std::ranges::max_element(outcomes, {}, &Outcome::status)->status();
}

}  // namespace wavelane::cli
