#pragma once

#include <memory>
#include <optional>

#include "back/debug/debug_output.h"
#include "runtime/backend/backend.h"

namespace wavelane::runtime {

/// A kernel's code on a backend, with the buffer that it prints to where the backend needs one.
class LoadedKernel {
 public:
  /// Both must outlive it.
  LoadedKernel(Backend& owner, const ir::Kernel& kernel);
  ~LoadedKernel();

  /// Adds the buffer for printing to the bindings of the kernel's own resources, which must outlive the result.
  std::unique_ptr<Launch> bind(Bindings& bindings) const;

  /// Calls `dispatch()`, and then moves what the kernel printed into the backend's report.
  template <class Dispatch>
  void run(const Dispatch& dispatch) {
    if (debugOutput_) clearDebugOutput();
    dispatch();
    if (debugOutput_) collectDebugOutput();
  }

 private:
  BufferRange debugRange(size_t bytes) const { return {debugBuffer_.get(), 0, bytes}; }
  void clearDebugOutput();
  void collectDebugOutput();

  Backend& backend_;
  std::optional<ir::Kernel> lowered_;
  std::optional<debug::Output> debugOutput_;
  std::unique_ptr<Storage> debugBuffer_;
  size_t dirtyDebugBytes_ = 0;  ///< The rest of the buffer is zeros.
  std::unique_ptr<Code> code_;
};

}  // namespace wavelane::runtime
