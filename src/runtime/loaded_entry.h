#pragma once

#include <memory>
#include <optional>

#include "back/debug/debug_output.h"
#include "runtime/state.h"

namespace wavelane::runtime {

/// An entry point on a device, which all its kernels share. Its methods and its destructor need the device's turn.
struct LoadedEntry {
  /// The one that the device has, or else a new one.
  static std::shared_ptr<LoadedEntry> of(DeviceState& device, const Program& program, const Entry& entry);

  LoadedEntry(DeviceState& owner, Program source, const Entry& loaded);
  ~LoadedEntry();

  /// For an entry point with `debugOutput`: the start of the buffer that it prints to.
  BufferRange debugRange(size_t bytes) const { return {debugBuffer.get(), 0, bytes}; }
  /// These two go before and after a dispatch. The second moves what it printed into the device's report.
  void clearDebugOutput();
  void collectDebugOutput();

  DeviceState& device;
  Program program;
  const Entry* entry;
  std::optional<ir::Kernel> lowered;
  std::optional<debug::Output> debugOutput;
  std::unique_ptr<Storage> debugBuffer;
  size_t dirtyDebugBytes = 0;  ///< The rest of the buffer is zeros.
  std::unique_ptr<Code> code;
};

}  // namespace wavelane::runtime
