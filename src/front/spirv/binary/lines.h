#pragma once

#include <vector>

#include "front/spirv/binary/instruction.h"

namespace wavelane::spirv_reader {

/// Gives each instruction the location that OpLine or DebugLine names, in files that it adds to `sources`.
void locate(std::vector<Instruction>& all, SourceMap& sources);

}  // namespace wavelane::spirv_reader
