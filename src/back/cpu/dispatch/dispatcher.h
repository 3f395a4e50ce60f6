// Runs a compiled kernel on the host's cores. Nothing in this folder knows the IR or LLVM.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "back/cpu/dispatch/runner.h"
#include "process/fork.h"

namespace wavelane::cpu {

class Dispatcher {
 public:
  /// Is asked once for each variant that a dispatch needs. The code must outlive the dispatcher.
  using CodeSource = std::function<Code(const Variant&)>;

  Dispatcher(KernelDescription kernel, CodeSource codeFor);

  /// Gets the code that suits this dispatch, which the first run would otherwise do. Null stands for a large one. Any
  /// thread may call it, even during a run.
  void prepare(const host::Dispatch* dispatch, const Workers& workers);
  /// Returns when every group has ended or the dispatch is cancelled. Throws EndlessWait.
  void run(const host::Dispatch& dispatch, Workers& workers);

 private:
  struct PaddedConstants {
    host::Descriptor descriptor;
    std::vector<std::byte> bytes;
  };

  host::Dispatch regrouped(host::Dispatch dispatch) const;
  Variant variantFor(const host::Dispatch& dispatch, unsigned workers) const;
  Runner& runnerFor(const Variant& variant);
  const host::Binding* withWholeConstants(const host::Binding* bindings);

  const KernelDescription kernel_;
  const CodeSource codeFor_;
  std::mutex turn_;  ///< Held during a run.
  process::ForkSafeMutex runnersMutex_;
  std::vector<std::pair<Variant, std::unique_ptr<Runner>>> runners_;
  std::vector<host::Binding> paddedBindings_;
  std::vector<PaddedConstants> paddedConstants_;
};

}  // namespace wavelane::cpu
