// The GLSL front end: glslang compiles the source to SPIR-V with its lines, and the SPIR-V front end reads that.
// docs/reference/glsl.md says what it accepts.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "front/module.h"
#include "wavelane/compile_options.h"

namespace wavelane::glsl {

/// Whether a file of this name holds GLSL.
bool isSourceName(std::string_view name);

/// Throws CompileError.
std::unique_ptr<front::Module> load(const std::string& name, std::string text, const CompileOptions& options);

}  // namespace wavelane::glsl
