// The SPIR-V front end; docs/reference/spirv-input.md says what it accepts. Its folders are its phases:
//
//   binary/        checks a module's words and indexes them, once for all entry points
//   translate/     walks one entry point, and keeps what it learns in parts: types, objects, resources and so on
//   instructions/  has the handler that the walk calls for each opcode
//   finish/        tidies the kernel that comes of it
#pragma once

#include <map>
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

/// The same for a Vulkan pipeline, which gives specialisation constants their bits by id, and may name ids that the
/// module lacks. Adds the values of those that it has to `options`, as a user would write them.
std::unique_ptr<front::Module> loadForPipeline(std::string name, std::string_view bytes,
                                               const std::map<uint32_t, uint64_t>& constants, CompileOptions& options);

}  // namespace wavelane::spirv_reader
