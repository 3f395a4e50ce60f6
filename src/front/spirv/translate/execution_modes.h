// An entry point's execution modes. Each is honoured, known to change no result, or refused by name.
#pragma once

#include "front/spirv/translate/translator.h"

namespace wavelane::spirv_reader {

/// The modes that apply to floats by their width, and the subgroup size. Constants and types depend on them.
void applyEarlyModes(Translator& t, Id entryPoint);
/// All the rest, which may name constants and types.
void applyOtherModes(Translator& t, Id entryPoint);

}  // namespace wavelane::spirv_reader
