// The Zeta front end; docs/reference/zeta.md specifies the language.
#pragma once

#include <memory>
#include <string>

#include "front/module.h"
#include "wavelane/compile_options.h"

namespace wavelane::zeta {

/// Parses and checks a file. Throws CompileError.
std::unique_ptr<front::Module> load(std::string name, std::string text, const CompileOptions& options);

}  // namespace wavelane::zeta
