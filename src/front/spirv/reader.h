// The SPIR-V front end; docs/reference/spirv-input.md says what it accepts. Its folders are its phases:
//
//   binary/        checks a module's words and indexes them, once for all entry points
//   translate/     walks one entry point, and keeps what it learns in parts: types, objects, resources and so on
//   instructions/  has the handler that the walk calls for each opcode
//   finish/        tidies the kernel that comes of it
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "front/module.h"
#include "wavelane/compile_options.h"

namespace wavelane::spirv_reader {

/// Whether the bytes start as a module does, in either byte order.
bool isModule(std::string_view bytes);

/// Validates and indexes a module. Throws CompileError.
std::unique_ptr<front::Module> load(std::string name, std::string_view bytes, const CompileOptions& options);

}  // namespace wavelane::spirv_reader
