#include "driver/pipelines/shader.h"

#include <fmt/core.h>

#include <filesystem>
#include <optional>

#include "driver/device.h"
#include "front/spirv/reader.h"
#include "passes/inline_calls.h"
#include "passes/run_pass.h"
#include "process/isolation.h"
#include "support/refuse.h"

namespace wavelane::driver {
namespace {

std::string digestOf(const std::string& text) {
  return fmt::format("{:08x}", static_cast<uint32_t>(std::hash<std::string>()(text)));
}

/// The source file's name if the module has one, or else the entry point's, and a digest of all that makes the code.
std::string nameOf(const Shader& shader) {
  std::string identity = fmt::format("{} {} {}", shader.fileName, shader.source.entryPoint, shader.source.waveSize);
  for (const auto& [id, value] : shader.options.specializations) identity += fmt::format(" {}={}", id, value);
  const std::deque<SourceFile>& files = shader.kernel.sources->files();
  const bool hasSource = !files.empty() && !files[0].name.empty() && files[0].name != shader.fileName;
  const std::string stem = hasSource ? std::filesystem::path(files[0].name).stem().string() : shader.source.entryPoint;
  return fmt::format("{}-{}", stem, digestOf(identity));
}

ir::Kernel lower(const PhysicalDevice& device, const ShaderSource& source, const std::string& fileName,
                 CompileOptions& options) {
  const Settings& settings = device.settings;
  const uint32_t waveSize = source.waveSize != 0 ? source.waveSize : device.waveSize();
  std::optional<ir::Kernel> kernel;
  process::isolated([&] {
    const auto module = spirv_reader::loadForPipeline(fileName, source.spirv, source.constants, options);
    kernel = module->lowerForWaveSize(source.entryPoint, waveSize);
    RUN_PASS(passes::inlineSmallCalls, *kernel);
  });
  EntryPointInfo& entry = kernel->entry;
  if (entry.groupSharedBytes > settings.sharedMemory) {
    refuse("the shader needs {} bytes of shared memory, and this device has {}", entry.groupSharedBytes,
           settings.sharedMemory);
  }
  if (entry.waveSize == 0) entry.waveSize = source.waveSize;
  return std::move(*kernel);
}

}  // namespace

Shader::Shader(Device& device, ShaderSource given)
    : source(std::move(given)),
      fileName(fmt::format("shader-{}.spv", digestOf(source.spirv))),
      kernel(lower(device.physical, source, fileName, options)),
      name(nameOf(*this)),
      loaded(*device.backend, kernel) {}

}  // namespace wavelane::driver
