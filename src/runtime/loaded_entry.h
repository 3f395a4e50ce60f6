#pragma once

#include <memory>

#include "runtime/loaded_kernel.h"
#include "runtime/state.h"

namespace wavelane::runtime {

/// An entry point on a device, which all its kernels share. Its methods and its destructor need the device's turn.
struct LoadedEntry {
  /// The one that the device has, or else a new one.
  static std::shared_ptr<LoadedEntry> of(DeviceState& device, const Program& program, const Entry& entry);

  LoadedEntry(DeviceState& owner, Program source, const Entry& loaded);
  ~LoadedEntry();

  DeviceState& device;
  Program program;
  const Entry* entry;
  LoadedKernel kernel;
};

}  // namespace wavelane::runtime
