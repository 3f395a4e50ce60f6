#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "ir/ir.h"
#include "runtime/loaded_kernel.h"
#include "wavelane/compile_options.h"

namespace wavelane::driver {

struct Device;

/// All that decides a compute pipeline's code.
struct ShaderSource {
  std::string spirv;
  std::string entryPoint;
  std::map<uint32_t, uint64_t> constants;  ///< The bits of specialisation constants, by id.
  uint32_t waveSize = 0;                   ///< 0 unless the pipeline requires one.

  auto operator<=>(const ShaderSource&) const = default;
};

/// An entry point on the device's backend. Pipelines that come from one cache may share it.
class Shader {
 public:
  /// Throws InputError for a module that cannot run.
  Shader(Device& device, ShaderSource given);

  const ShaderSource source;
  /// What messages call the module.
  const std::string fileName;
  /// With these, a job gets the same kernel from the module.
  CompileOptions options;
  const ir::Kernel kernel;
  /// For a pipeline that the application has not named. It is the same on every run.
  const std::string name;
  /// Running it needs the device's `execution`.
  runtime::LoadedKernel loaded;
  std::atomic<bool> hasRun = false;
};

}  // namespace wavelane::driver
