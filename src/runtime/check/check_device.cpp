#include "back/interp/interp.h"
#include "passes/emulate_denormals.h"
#include "runtime/host/host_backend.h"

namespace wavelane::runtime {
namespace {

class CheckDevice : public HostBackend {
 public:
  explicit CheckDevice(const DeviceOptions& options) : options_{.threads = options.threads, .check = options.check} {
    if (options.waveSize != 0) options_.waveSize = options.waveSize;
  }

  DeviceInfo info() const override { return {"check", "an interpreter that finds races and bad accesses"}; }
  bool keepsDebugOutput() const override { return true; }

  Executable compile(ir::Kernel kernel) override {
    passes::emulateDenormals(kernel);
    const auto code = std::make_shared<interp::Executable>(std::move(kernel), options_);
    return {[this, code](const host::Dispatch& dispatch) { report.append(code->run(dispatch)); }};
  }

 private:
  interp::Options options_;
};

}  // namespace

std::unique_ptr<Backend> openCheck(const DeviceOptions& options) { return std::make_unique<CheckDevice>(options); }

}  // namespace wavelane::runtime
