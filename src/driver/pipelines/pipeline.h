#pragma once

#include <cstdint>
#include <memory>

#include "driver/api/object.h"
#include "driver/pipelines/shader.h"

namespace wavelane::driver {

struct Pipeline : Handled<Pipeline, VkPipeline> {
  /// Null in a graphics pipeline, which can never run.
  std::shared_ptr<Shader> shader;
};

}  // namespace wavelane::driver
