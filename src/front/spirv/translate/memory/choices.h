#pragma once

#include <functional>

#include "front/spirv/binary/instruction.h"

namespace wavelane::spirv_reader {

class Translator;

/// Calls `handle`, which translates the instruction. If that follows a held pointer or uses a held image or sampler
/// (origins.h), it is called once for each origin, in a branch, with the operand standing for that origin. So no
/// handler needs to know of held values.
void forEachChoice(Translator& t, const Instruction& inst, const std::function<void()>& handle);

}  // namespace wavelane::spirv_reader
