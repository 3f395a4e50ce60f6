#include <fmt/core.h>

#include "runtime/cpu/options.h"
#include "runtime/host/host_backend.h"

namespace wavelane::runtime {
namespace {

class CpuDevice : public HostBackend {
 public:
  explicit CpuDevice(const DeviceOptions& options) : options_(cpuOptions(options)), workers_(options.threads) {}

  DeviceInfo info() const override {
    return {"cpu", fmt::format("{}, {} thread{}", cpu::describeTarget(options_), workers_.count(),
                               workers_.count() == 1 ? "" : "s")};
  }

  Executable compile(ir::Kernel kernel) override {
    const auto code = std::make_shared<cpu::Executable>(std::move(kernel), options_);
    return {[this, code](const host::Dispatch& dispatch) { code->run(dispatch, workers_); },
            [this, code](const host::Dispatch* dispatch) { code->prepare(dispatch, workers_); }};
  }

 private:
  cpu::Options options_;
  Workers workers_;
};

}  // namespace

std::unique_ptr<Backend> openCpu(const DeviceOptions& options) { return std::make_unique<CpuDevice>(options); }

}  // namespace wavelane::runtime
