// What Unity adds to HLSL in a `.compute` file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostics.h"
#include "wavelane/compile_options.h"

namespace wavelane::hlsl {

struct UnityKernel {
  std::string name;      ///< A repeated one has "#2" and so on after it.
  std::string function;  ///< Which the kernel's own macros may rename.
  std::string macros;    ///< Lines of `#define`.
  Location location;
};

struct UnityFile {
  std::vector<UnityKernel> kernels;
  std::string macros;                 ///< Those of every kernel.
  std::vector<std::string> keywords;  ///< On or off.
  bool usesDxc = false;
};

/// Reads Unity's pragmas, which come before preprocessing, from the file and from those that it names with
/// `#include_with_pragmas`. Each `multi_compile` defines its first keyword, unless the options define one of them.
UnityFile readUnityPragmas(const std::string& name, const std::string& text, const CompileOptions& options);

/// What stands in for one of the headers that come with Unity: the constants, variables and functions that compute
/// shaders use.
std::optional<std::string> unityHeader(std::string_view name);

/// The state that a name such as `sampler_linear_repeat` spells out.
std::optional<Sampler> samplerFromName(std::string_view name);

}  // namespace wavelane::hlsl
