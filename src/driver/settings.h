#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "driver/inspection/options.h"
#include "wavelane/device.h"

namespace wavelane::driver {

/// What the environment asks of the driver. `wavelane exec` sets these variables from its options.
struct Settings {
  static constexpr uint32_t kLeastSharedMemory = 16 << 10;  ///< Vulkan asks for so much.
  static constexpr uint32_t kMostSharedMemory = 64 << 10;

  /// Throws InputError for a variable with a bad value.
  static Settings fromEnvironment();

  /// WAVELANE_DRIVER_DEVICE is "check", not "cpu". Without that variable, WAVELANE_DEVICE is: it may also name a GPU,
  /// for a program that uses our library on this driver.
  bool checks = false;
  /// WAVELANE_THREADS, WAVELANE_VECTOR_BITS, WAVELANE_CACHE, WAVELANE_WAVE_SIZE and the checker's options.
  DeviceOptions device;
  /// WAVELANE_SHARED_MEMORY, in bytes.
  uint32_t sharedMemory = kMostSharedMemory;
  /// WAVELANE_WITHOUT: features and extensions, between commas.
  std::vector<std::string> without;
  /// WAVELANE_POSE_AS_GPU is 1.
  bool posesAsGpu = false;
  InspectionOptions inspection;
};

}  // namespace wavelane::driver
