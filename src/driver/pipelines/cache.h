#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "driver/api/object.h"
#include "driver/pipelines/shader.h"

namespace wavelane::driver {

/// Keeps shaders for as long as it lives. Its saved data is only a header, since Wavelane's own cache on disk already
/// keeps machine code between processes, whether or not the application asks.
class PipelineCache : public Handled<PipelineCache, VkPipelineCache> {
 public:
  /// Null if it has none of that source.
  std::shared_ptr<Shader> lookUp(const ShaderSource& source);
  void add(const std::shared_ptr<Shader>& shader);
  std::vector<std::shared_ptr<Shader>> all();

 private:
  struct BySource {
    bool operator()(const ShaderSource* a, const ShaderSource* b) const { return *a < *b; }
  };

  std::mutex mutex_;
  std::map<const ShaderSource*, std::shared_ptr<Shader>, BySource> shaders_;  ///< Each key is in its shader.
};

}  // namespace wavelane::driver
