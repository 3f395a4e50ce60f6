#pragma once

#include <memory>
#include <string>

#include "front/module.h"
#include "wavelane/compile_options.h"

namespace wavelane::hlsl {

/// Preprocesses, parses and checks a file. `name` is its path, real or not: its folder is where includes are looked
/// for first, and its extension may choose the dialect. Throws CompileError, or InputError for a bad option.
std::unique_ptr<front::Module> load(std::string name, std::string text, const CompileOptions& options);

}  // namespace wavelane::hlsl
