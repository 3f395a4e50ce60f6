#pragma once

#include "back/cpu/cpu.h"
#include "wavelane/device.h"

namespace wavelane::runtime {

inline cpu::Options cpuOptions(const DeviceOptions& options) {
  return {.vectorBits = options.vectorBits,
          .waveSize = options.waveSize != 0 ? options.waveSize : host::kDefaultWaveSize,
          .cacheFolder = options.cacheFolder.value_or("")};
}

}  // namespace wavelane::runtime
