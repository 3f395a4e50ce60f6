// LLVM's part: from the wave form to an object file.
#pragma once

#include <string>

#include "back/cpu/compile/compiler.h"
#include "back/cpu/emit/emit.h"

namespace wavelane::cpu {

Object makeObject(const WaveForm& form, const Target& target);

std::string listLlvm(const WaveForm& form, const Target& target);
/// With a report, the listing also has comments, which mark the spills.
std::string listAssembly(const WaveForm& form, const Target& target, Report* report = nullptr);

}  // namespace wavelane::cpu
