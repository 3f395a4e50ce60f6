#include "driver/inspection/capture/capture.h"

#include <fmt/ranges.h>

#include "driver/device.h"
#include "driver/pipelines/pipeline.h"
#include "support/refuse.h"
#include "support/text.h"

namespace wavelane::driver {

JobDraft captureDispatch(const Device& device, const Dispatch& dispatch, const std::string& title) {
  if (dispatch.firstGroup != Size3{}) refuse("a job cannot start at a base group, as vkCmdDispatchBase does");
  const Shader& shader = *dispatch.pipeline.shader;
  const EntryPointInfo& entry = shader.kernel.entry;
  std::vector<std::string> flags;
  for (const auto& [id, value] : shader.options.specializations)
    flags.push_back(fmt::format("--specialize, {}={}", id, value));
  const VulkanRules rules = device.rules;
  const std::span<const std::byte> spirv = std::as_bytes(std::span(shader.source.spirv));

  JobDraft job{.files = {{shader.fileName, {spirv.begin(), spirv.end()}}}};
  job.text =
      fmt::format("# The dispatch {}, with its inputs.\nshader: {}\nflags: [{}]\nwave_size: {}\n", yamlText(title),
                  shader.fileName, joined(flags), entry.waveSize != 0 ? entry.waveSize : device.physical.waveSize());
  job.text +=
      fmt::format("vulkan: {{robust_buffers: {}, robust_images: {}}}\n", rules.robustBuffers, rules.robustImages);
  job.text += fmt::format("steps:\n  - {{dispatch: {}, groups: [{}]}}\nresources:\n", yamlText(entry.name),
                          fmt::join(dispatch.groups, ", "));
  addBuffers(job, *device.backend, entry, dispatch.bindings);
  addImagesAndSamplers(job, *device.backend, entry, dispatch.bindings);
  return job;
}

}  // namespace wavelane::driver
