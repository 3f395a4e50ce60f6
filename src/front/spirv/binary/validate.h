#pragma once

#include "front/spirv/binary/binary.h"

namespace wavelane::spirv_reader {

/// Throws CompileError. It leaves branches, and the operands of OpPhi and OpReturnValue, for the translator to check.
void validate(const Binary& binary, std::span<const uint32_t> header, const std::vector<Instruction>& all);

}  // namespace wavelane::spirv_reader
