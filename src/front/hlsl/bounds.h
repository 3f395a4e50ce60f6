// The front end's rows of docs/reference/limits.md.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wavelane::hlsl {

constexpr size_t kMaxSourceBytes = 32 << 20;
constexpr size_t kMaxIncludeDepth = 100;
constexpr size_t kMaxIncludes = 10'000;
constexpr size_t kMaxTokens = 4 << 20;
constexpr size_t kMaxMacroTokens = 16 << 20;
constexpr size_t kMaxParsedTokens = 4 * kMaxTokens;
constexpr size_t kMaxExpressions = 4 << 20;
constexpr size_t kMaxNesting = 512;
constexpr size_t kMaxOperatorChain = 2000;
constexpr size_t kMaxInlinedNesting = 2500;
constexpr size_t kMaxTemplateInstances = 20'000;
constexpr size_t kMaxParameters = 512;
constexpr size_t kMaxTemplatesOfName = 1024;
constexpr size_t kMaxOverloadTrials = 2 << 20;
constexpr size_t kTrialsPerTemplate = 8;
constexpr size_t kMaxInstructions = 1 << 19;
constexpr size_t kMaxLoweringSteps = 4 << 20;
constexpr size_t kMaxLoadedScalars = 8 << 20;
constexpr uint64_t kMaxTypeScalars = 1 << 24;
constexpr uint64_t kMaxTypeMembers = 1 << 16;
constexpr uint64_t kMaxMembersInAll = 1 << 20;
constexpr uint32_t kMaxVulkanOffset = 65536;
constexpr uint64_t kMaxLaidOutBytes = 1 << 30;
constexpr size_t kMaxTypeNesting = 64;
constexpr uint32_t kMaxVariableScalars = 1 << 18;
constexpr uint32_t kMaxConstantBufferBytes = 64 << 10;
constexpr size_t kMaxResources = 1 << 17;
constexpr uint32_t kMaxLayers = 2048;

/// Counts one level of recursion while it lives.
class Depth {
 public:
  explicit Depth(size_t& depth) : depth_(++depth) {}
  Depth(const Depth&) = delete;
  ~Depth() { --depth_; }

 private:
  size_t& depth_;
};

}  // namespace wavelane::hlsl
