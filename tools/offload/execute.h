#pragma once

#include "pipeline.h"
#include "wavelane/device.h"

namespace wavelane::offload {

/// Runs the shader and writes its results back into the pipeline's buffers. Throws Skip, or what Wavelane throws.
void execute(const Device& device, const Run& run, bool byVulkanBinding, Pipeline& pipeline);

}  // namespace wavelane::offload
