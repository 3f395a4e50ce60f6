// One test: a file of named parts, with RUN lines that say what to do with them.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace wavelane::offload {

/// The test needs something that the runner lacks, so it has no verdict.
struct Skip : std::runtime_error {
  using std::runtime_error::runtime_error;
};
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A shader, and a pipeline to run it in.
struct Run {
  std::string source;
  std::vector<std::string> flags;
  std::string pipeline;
  /// Of the lines that the printed pipeline must match, if any.
  std::string checkPrefix;
};

struct TestFile {
  /// Throws Skip.
  explicit TestFile(const std::string& text);

  std::vector<Run> runs;
  /// Its resources are then found by their Vulkan bindings.
  bool onlyVulkan = false;
};

/// Matches output against a test's CHECK lines, as LLVM's FileCheck does. Throws Failure or Skip.
void fileCheck(const std::string& test, const std::string& prefix, const std::string& output);

std::vector<std::string> linesOf(const std::string& text);

}  // namespace wavelane::offload
