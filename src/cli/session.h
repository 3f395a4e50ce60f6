#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <tuple>

#include "cli/arguments.h"
#include "job/plan.h"

namespace wavelane::cli {

/// The devices of one command, and what they report.
class Session {
 public:
  /// With `live`, shaders' printed text goes straight to standard output.
  Session(const Arguments& arguments, bool live) : arguments_(arguments), live_(live) {}

  /// A wave size of 0 is the command line's.
  Device device(const std::string& name, unsigned waveSize, const std::optional<VulkanRules>& rules = {});
  Device device(const std::string& name, const job::Job& job) {
    return device(name, arguments_.deviceOptions.waveSize != 0 ? 0 : job.waveSize, job.vulkanRules);
  }

  /// Does the work so that Ctrl-C or the time limit stops the devices.
  void guard(const std::function<void()>& work);
  /// Runs the steps, compares, prints and saves.
  Outcome run(const job::Plan& plan, const std::string& deviceName);
  Report takeReport() { return std::exchange(report_, {}); }

 private:
  using Seconds = std::chrono::duration<double>;

  void accept(Report report);
  /// A GPU cannot stop a dispatch. If one goes on, the next job opens the device anew instead of waiting for it.
  void closeBusyDevices(Seconds patience);

  const Arguments& arguments_;
  bool live_;
  std::map<std::tuple<std::string, unsigned, std::optional<VulkanRules>>, Device> devices_;
  Report report_;
};

}  // namespace wavelane::cli
