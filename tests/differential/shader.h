// A generated shader and its job, as a tree of text that can be cut down.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wavelane::differential {

struct Node {
  /// What a node may be replaced with: nothing, a constant, or a descendant of its own kind.
  enum class Kind : uint8_t { Fixed, Statement, Uint, Bool, Float, WildFloat, Side };

  Kind kind = Kind::Fixed;
  std::string text;  ///< Each `@` stands for the next child.
  std::vector<Node> children;

  std::string render() const;
};

struct Resource {
  std::string name;
  std::string declaration;
  std::string contents;  ///< As a job file gives them.
  uint32_t arraySize = 0;
};

struct Shader {
  uint64_t seed = 0;
  Node code;
  std::vector<Resource> resources;
  std::string settings;  ///< The job's other keys.
  /// GPUs lay out their waves as they like, and need every thread at each barrier.
  bool usesWaves = false;
  bool returnsBeforeBarrier = false;

  /// Both leave out the resources that neither the code nor a step names.
  std::string source() const;
  /// With the source in it, unless a file is to stand for that.
  std::string job(const std::string& shaderFile = {}) const;
  std::vector<Resource> usedResources() const;
};

enum class Dialect : uint8_t {
  Direct3D,
  /// Only what glslang and Vulkan define as Direct3D does: no division by zero, long shift or stray index.
  Portable,
};

/// A shader whose results are defined, and do not depend on the order of its threads.
/// One `forGpu` has no waves and no return before a barrier, whose results differ between drivers.
Shader generate(uint64_t seed, Dialect dialect, bool forGpu = false);

}  // namespace wavelane::differential
