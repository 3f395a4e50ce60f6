// What a dispatch says about itself: the checker's findings, failed assertions and printed text.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wavelane/error.h"
#include "wavelane/reflection.h"

namespace wavelane {

enum class FindingKind : uint8_t {
  Race,
  OutOfBounds,
  Uninitialized,
  DivergentBarrier,
  Counter,
  Aliasing,
  Hang,
  Assert,
  Nan,
  WaveSize,
  NonUniformIndex,
  MissingBarrier,
  UnwrittenMemory,
};

/// The kind's name in reports, and in a shader's `wavelane: allow(...)` comments.
constexpr std::string_view nameOf(FindingKind kind) {
  constexpr std::string_view kNames[] = {
      "race",   "out-of-bounds", "uninitialized", "divergent-barrier", "counter",         "aliasing",        "hang",
      "assert", "nan",           "wave-size",     "nonuniform-index",  "missing-barrier", "unwritten-memory"};
  return kNames[static_cast<size_t>(kind)];
}

/// `message` is one sentence that names the variable and the threads. `text` adds the source lines and the likely fix.
struct Finding : Diagnostic {
  FindingKind kind = FindingKind::Race;
  /// How often it happened at this place. The message describes the first time.
  uint64_t count = 1;
  /// For a SPIR-V shader: the set and binding of the resource that is at fault, if one is.
  std::optional<VulkanBinding> binding;
  /// In a Vulkan application: the pipeline's name, and which of its dispatches was the first, counted from 1.
  std::string pipeline;
  uint64_t dispatch = 0;
};

struct Report {
  std::vector<Finding> findings;
  /// What `printf` wrote, in thread order; then what `watch` and `trace` saw.
  std::string printed;

  bool hasErrors() const {
    for (const Finding& finding : findings) {
      if (finding.severity == Severity::Error) return true;
    }
    return false;
  }

  /// Adds a later dispatch's report. A finding of the same kind and severity at the same place only adds its count.
  WAVELANE_API void append(Report later);
};

/// Vulkan's rules for memory, in place of Direct3D's. An access out of bounds is an error unless it is robust, and so
/// is a use of memory that the Vulkan driver has marked as never written.
struct VulkanRules {
  bool robustBuffers = false;
  bool robustImages = false;

  auto operator<=>(const VulkanRules&) const = default;
};

/// Settings of the check device.
struct CheckOptions {
  /// A group that takes more steps hangs. A step is one turn of a loop, for up to 32 threads.
  uint64_t stepLimit = uint64_t{1} << 24;
  /// Elements whose reads and writes are listed, such as "gOutput[3,4]" or "tile[2][5]", by the shader's names.
  std::vector<std::string> watch;
  /// The SV_DispatchThreadID of a thread whose lines and values are listed.
  std::optional<Size3> trace;
  /// Report where the first NaN arose.
  bool firstNan = false;
  std::optional<VulkanRules> vulkanRules;
};

}  // namespace wavelane
