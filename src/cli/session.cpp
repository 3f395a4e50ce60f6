#include "cli/session.h"

#include <algorithm>
#include <list>

#include "cli/output.h"
#include "job/results.h"

namespace wavelane::cli {
namespace {

bool finishesWithin(const Device& device, std::chrono::duration<double> limit) {
  const Timeout timeout(device, limit);
  try {
    device.finish();
    return true;
  } catch (const Cancelled&) {
    return false;
  }
}

}  // namespace

Device Session::device(const std::string& name, unsigned waveSize, const std::optional<VulkanRules>& rules) {
  DeviceOptions options = arguments_.deviceOptions;
  if (waveSize != 0) options.waveSize = waveSize;
  options.check.vulkanRules = rules;
  options.onReport = [this](Report report) { accept(std::move(report)); };
  return devices_.try_emplace({name, waveSize, rules}, name, options).first->second;
}

void Session::accept(Report report) {
  if (live_) print(std::exchange(report.printed, {}));
  report_.append(std::move(report));
}

void Session::guard(const std::function<void()>& work) {
  std::vector<Device> devices;
  for (const auto& [key, device] : devices_) devices.push_back(device);
  try {
    const CancelOnInterrupt interrupts(devices);
    std::list<Timeout> timeouts;
    if (arguments_.timeout > 0) {
      for (const Device& device : devices) timeouts.emplace_back(device, Seconds(arguments_.timeout));
    }
    work();
    for (const Device& device : devices) device.finish();
  } catch (const Cancelled&) {
    if (!CancelOnInterrupt::happened()) {
      closeBusyDevices(Seconds(1));
      throw TimedOut(fmt::format("the job was stopped at its timeout of {} s", arguments_.timeout));
    }
  }
  if (CancelOnInterrupt::happened()) {
    closeBusyDevices(Seconds(0));
    throw Cancelled("interrupted");
  }
}

void Session::closeBusyDevices(Seconds patience) {
  std::erase_if(devices_, [&](const auto& entry) { return !finishesWithin(entry.second, patience); });
}

Outcome Session::run(const job::Plan& plan, const std::string& deviceName) {
  job::Runner runner(plan, device(deviceName, plan.job()));
  runner.prepare();
  guard([&] { runner.run(); });
  Outcome outcome{.device = runner.device().info().name, .failures = job::checkExpectations(runner)};
  std::string tables = job::printOutputs(runner);
  const bool failed = !outcome.failures.empty() || report_.hasErrors();
  std::ranges::move(job::saveOutputs(runner, failed), std::back_inserter(outcome.failures));
  accept({.printed = std::move(tables)});
  outcome.report = takeReport();
  return outcome;
}

}  // namespace wavelane::cli
