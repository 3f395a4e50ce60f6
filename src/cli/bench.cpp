#include <algorithm>
#include <set>

#include "cli/commands.h"
#include "cli/load_job.h"
#include "cli/output.h"
#include "cli/session.h"
#include "cli/stopwatch.h"
#include "job/runner.h"

namespace wavelane::cli {
namespace {

constexpr size_t kLeastRuns = 5;
constexpr size_t kMostRuns = 200;

/// Milliseconds, from the least.
std::vector<double> measure(const Arguments& arguments, job::Runner& runner) {
  const auto timeOnce = [&] {
    runner.rewind();
    runner.device().finish();
    return runner.device().time([&] { runner.run(); });
  };
  // A GPU takes about a second to leave its idle clock.
  const double warmUp = arguments.warmUp.value_or(runner.device().info().name.starts_with("gpu") ? 1 : 0.1);
  const Stopwatch warming;
  do {
    timeOnce();
  } while (warming.seconds() < warmUp);

  std::vector<double> times;
  const Stopwatch timing;
  while (arguments.runs != 0 ? times.size() < arguments.runs
                             : times.size() < kLeastRuns || (times.size() < kMostRuns && timing.seconds() < 1)) {
    times.push_back(timeOnce());
  }
  std::ranges::sort(times);
  return times;
}

bool hasIndirect(const std::vector<job::Step>& steps) {
  return std::ranges::any_of(steps, [](const job::Step& step) {
    if (const auto* repeat = std::get_if<job::Repeat>(&step.action)) return hasIndirect(repeat->steps);
    const auto* dispatch = std::get_if<job::Dispatch>(&step.action);
    return dispatch != nullptr && std::holds_alternative<job::Dispatch::Indirect>(dispatch->extent);
  });
}

/// The cpu's machine code depends on the group counts, which for an indirect dispatch only a run can tell. Gives the
/// seconds spent on that code.
double prepareIndirect(job::Runner& runner) {
  double seconds = 0;
  job::forEachRun(runner.plan().job().steps, [&](const job::Step& step) {
    const auto* dispatch = std::get_if<job::Dispatch>(&step.action);
    if (const auto* indirect =
            dispatch != nullptr ? std::get_if<job::Dispatch::Indirect>(&dispatch->extent) : nullptr) {
      step.place.blame([&] {
        Size3 groups;
        runner[indirect->buffer].buffer().readBytes(std::as_writable_bytes(std::span(groups)), indirect->offset);
        const Stopwatch generating;
        for (Kernel& kernel : runner.kernels(*dispatch)) kernel.prepare(groups);
        seconds += generating.seconds();
      });
    }
    runner.execute(step);
  });
  return seconds;
}

std::string explain(job::Runner& runner) {
  std::string advice;
  std::set<const EntryPointInfo*> explained;
  runner.rewind();
  job::forEachRun(runner.plan().job().steps, [&](const job::Step& step) {
    if (std::holds_alternative<job::Swap>(step.action)) runner.execute(step);
    const auto* dispatch = std::get_if<job::Dispatch>(&step.action);
    if (dispatch == nullptr) return;
    for (Kernel& kernel : runner.kernels(*dispatch)) {
      if (explained.insert(&kernel.info()).second) advice += "\n" + kernel.list(Listing::Advice);
    }
  });
  return advice;
}

}  // namespace

int benchCommand(const Arguments& arguments) {
  const job::Job job = loadJob(arguments, arguments.paths[0]);
  Session session(arguments, false);
  Timing timing;
  const Stopwatch checking;
  const job::Plan plan(job);
  timing.compileMs = 1000 * checking.seconds();
  review(arguments, plan);

  job::Runner runner(plan, session.device(arguments.device, job));
  runner.device().finish();
  const Stopwatch generating;
  runner.prepare();
  timing.compileMs += 1000 * generating.seconds();
  runner.remember();

  std::vector<double> times;
  const DeviceInfo device = runner.device().info();
  session.guard([&] {
    if (device.name == "cpu" && hasIndirect(job.steps)) timing.compileMs += 1000 * prepareIndirect(runner);
    times = measure(arguments, runner);
  });
  timing.runs = times.size();
  timing.minMs = times.front();
  timing.medianMs = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  if (arguments.explain) timing.advice = explain(runner);

  if (!arguments.json) {
    print(fmt::format("{} on {} ({})\nmedian {:.4g} ms, least {:.4g} ms in {} runs; compiled in {:.1f} ms\n{}",
                      arguments.paths[0], device.name, device.description, timing.medianMs, timing.minMs, timing.runs,
                      timing.compileMs, timing.advice));
  }
  return conclude(arguments,
                  {.job = arguments.paths[0], .device = device.name, .report = {session.takeReport().findings}},
                  &timing);
}

}  // namespace wavelane::cli
