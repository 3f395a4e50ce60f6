#pragma once

#include <string>
#include <vector>

#include "differential/shader.h"
#include "wavelane/wavelane.h"

namespace wavelane::differential {

struct Failure {
  std::string target;  ///< Or "compiler" or "check", when the shader is refused or has a finding. Empty for none.
  std::string message;
};

/// Runs shaders on the check device and on others.
class Comparer {
 public:
  /// Each is a device's name, "cpu128", "cpu256", "cpu512", or "glslang": the gpu with a front end that is not ours.
  explicit Comparer(const std::vector<std::string>& targets);
  Comparer(const Comparer&) = delete;

  /// The first failure.
  Failure compare(const Shader& shader);

 private:
  Report report_;
  Device reference_;
  std::vector<std::pair<std::string, Device>> targets_;
};

}  // namespace wavelane::differential
