#pragma once

#include <gtest/gtest.h>

#include <fstream>
#include <spirv-tools/libspirv.hpp>
#include <string>
#include <vector>

namespace wavelane::spirv {

/// The module as text. Fails unless it is valid there, by default with no optional layout.
inline std::string validText(const std::vector<uint32_t>& words, spv_target_env environment = SPV_ENV_VULKAN_1_2,
                             const spvtools::ValidatorOptions& options = {}) {
  spvtools::SpirvTools tools(environment);
  std::string problems;
  tools.SetMessageConsumer([&](auto, auto, const auto&, const char* message) { problems += message; });
  EXPECT_TRUE(tools.Validate(words.data(), words.size(), options)) << problems;
  std::string text;
  tools.Disassemble(words, &text);
  return text;
}

inline bool isBeyondSpirv(const std::string& jobPath) {
  std::ifstream file(jobPath);
  return std::string(std::istreambuf_iterator<char>(file), {}).find("\n# not as SPIR-V: ") != std::string::npos;
}

}  // namespace wavelane::spirv
