#pragma once

#include <string>

#include "front/hlsl/preprocess/macros.h"
#include "support/diagnostics.h"
#include "wavelane/compile_options.h"

namespace wavelane::hlsl {

/// The tokens for the parser, of which the last is End. `predefined` holds lines of `#define`; the options' own
/// macros follow them.
Tokens preprocess(const SourceFile& file, std::string predefined, const CompileOptions& options, Pasting& pasting,
                  SourceMap& sources, Names& names, Diagnostics& diagnostics);

}  // namespace wavelane::hlsl
