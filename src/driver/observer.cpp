#include "driver/observer.h"

#include <cstdio>
#include <utility>

#include "driver/device.h"

namespace wavelane::driver {

void Observer::dispatch(const Queue&, const Dispatch&, const std::function<void()>& run) {
  run();
  const Report report = std::exchange(device_.backend->report, {});
  std::fputs(report.printed.c_str(), stdout);
  for (const Finding& finding : report.findings) std::fputs(finding.text.c_str(), stderr);
}

}  // namespace wavelane::driver
