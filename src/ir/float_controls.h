// How a kernel's float arithmetic departs from the IR's default, and what a Vulkan driver must be told of it.
#pragma once

#include <cstdint>

namespace wavelane::ir {

/// SPIR-V's execution modes for floats. Each holds the widths to which it applies, as a sum of 16, 32 and 64.
///
/// Only one of them changes what an operation means: with 32 in `preservesDenormals`, f32 arithmetic keeps its
/// denormals, as that of f16 and f64 always does. The others hold on `cpu` and `check` without being asked for, or the
/// front end has spelt them out in instructions. A Vulkan driver promises none of them unless the module asks.
struct FloatControls {
  uint32_t preservesSpecialValues = 0;  ///< Signed zeros, infinities and NaN.
  uint32_t preservesDenormals = 0;
  uint32_t flushesDenormals = 0;
  uint32_t roundsToEven = 0;

  constexpr bool keepsF32Denormals() const { return (preservesDenormals & 32) != 0; }
};

}  // namespace wavelane::ir
