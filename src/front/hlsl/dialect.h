#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "wavelane/compile_options.h"

namespace wavelane::hlsl {

/// The rules on which FXC and the versions of DXC differ.
struct Dialect {
  /// `Either` accepts a program under both rules, and refuses it only where they give it different meanings.
  enum class Rule : uint8_t { Old, New, Either };

  /// Old: `&&`, `||` and `?:` evaluate every operand, and a `for` variable outlives its loop.
  Rule rule = Rule::Either;
  bool fxc = false;
  bool appliesInitializers = true;
  bool reservesUnusedRegisters = true;
  bool writableGlobals = false;  ///< A thread that assigns to a uniform changes its own copy.
  bool literalTypes = true;
  bool has16BitTypes = false;
  uint32_t version = 2021;
  uint32_t modelMajor = 6;
  uint32_t modelMinor = 8;
  bool keepsDenormals = false;
  uint32_t defaultSpace = 0;
  BufferLayout layout = BufferLayout::Direct3D;
  std::optional<uint32_t> spirvMinorVersion;  ///< With `-spirv`.

  /// Whether DXC alone was asked for.
  bool isDxc() const { return !fxc && rule != Rule::Either; }
  /// Lines of `#define`.
  std::string predefinedMacros() const;
};

/// Throws InputError for a profile or version that does not exist.
Dialect chooseDialect(std::string_view fileName, const CompileOptions& options);

}  // namespace wavelane::hlsl
