#include "runtime/check/check_device.h"

#include "back/interp/interp.h"
#include "back/interp/resource_indices.h"
#include "passes/address_aliases.h"
#include "passes/emulate_denormals.h"
#include "passes/inline_calls.h"
#include "passes/run_pass.h"
#include "runtime/host/host_backend.h"

namespace wavelane::runtime {
namespace {

/// The code of a copy of the kernel, whose calls are inlined and whose resource indices are checked.
class CheckedCode : public Code {
 public:
  CheckedCode(HostBackend& backend, const ir::Kernel& kernel) : kernel_(kernel.clone()) {
    RUN_PASS(passes::inlineCalls, kernel_);
    RUN_PASS(interp::restateResourceIndices, kernel_);
    code_ = backend.HostBackend::load(kernel_);
  }

  void prepare() override { code_->prepare(); }
  std::unique_ptr<Launch> bind(const Bindings& bindings) override { return code_->bind(bindings); }

 private:
  ir::Kernel kernel_;
  std::unique_ptr<Code> code_;
};

class CheckDevice : public HostBackend {
 public:
  explicit CheckDevice(const DeviceOptions& options) : options_{.check = options.check}, workers_(options.threads) {
    if (options.waveSize != 0) options_.waveSize = options.waveSize;
  }

  DeviceInfo info() const override { return {"check", "an interpreter that finds races and bad accesses"}; }
  bool keepsDebugOutput() const override { return true; }

  std::unique_ptr<Code> load(const ir::Kernel& kernel) override { return std::make_unique<CheckedCode>(*this, kernel); }

  Executable compile(ir::Kernel kernel) override {
    RUN_PASS(passes::allowAddressAliases, kernel);
    RUN_PASS(passes::emulateDenormals, kernel);
    const auto code = std::make_shared<interp::Executable>(std::move(kernel), options_);
    return {
        [this, code](const host::Dispatch& dispatch) { report.append(code->run(dispatch, workers_, surroundings)); }};
  }

  interp::Surroundings* surroundings = nullptr;

 private:
  interp::Options options_;
  Workers workers_;
};

}  // namespace

std::unique_ptr<Backend> openCheck(const DeviceOptions& options) { return std::make_unique<CheckDevice>(options); }

void setSurroundings(Backend& check, interp::Surroundings* surroundings) {
  static_cast<CheckDevice&>(check).surroundings = surroundings;
}

}  // namespace wavelane::runtime
