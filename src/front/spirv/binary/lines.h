#pragma once

#include <vector>

#include "front/spirv/binary/instruction.h"

namespace wavelane::spirv_reader {

/// Gives each instruction the location that OpLine or DebugLine names, in files that it adds to `sources`. In a
/// module that names no line, it is the instruction's place in a listing of the module.
void locate(std::vector<Instruction>& all, SourceMap& sources, const std::string& moduleName);

}  // namespace wavelane::spirv_reader
