#include "driver/pipelines/shader.h"

#include <optional>

#include "driver/device.h"
#include "front/spirv/reader.h"
#include "passes/inline_calls.h"
#include "passes/run_pass.h"
#include "process/isolation.h"
#include "support/refuse.h"

namespace wavelane::driver {
namespace {

ir::Kernel lower(const Settings& settings, const ShaderSource& source, CompileOptions& options) {
  std::optional<ir::Kernel> kernel;
  process::isolated([&] {
    kernel =
        spirv_reader::loadForPipeline("shader.spv", source.spirv, source.constants, options)->lower(source.entryPoint);
    RUN_PASS(passes::inlineSmallCalls, *kernel);
  });
  EntryPointInfo& entry = kernel->entry;
  if (entry.groupSharedBytes > settings.sharedMemory) {
    refuse("the shader needs {} bytes of shared memory, and this device has {}", entry.groupSharedBytes,
           settings.sharedMemory);
  }
  if (source.waveSize != 0) entry.waveSize = source.waveSize;
  return std::move(*kernel);
}

}  // namespace

Shader::Shader(Device& device, ShaderSource given)
    : source(std::move(given)),
      kernel(lower(device.physical.settings, source, options)),
      loaded(*device.backend, kernel) {}

}  // namespace wavelane::driver
