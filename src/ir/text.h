// The IR as text; docs/internals/ir.md describes it.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "ir/ir.h"

namespace wavelane::ir {

/// Gives the comment at the end of an instruction's line, or nothing.
using Annotator = std::function<std::string(const Inst&)>;

/// Values are numbered in order of appearance, so equal kernels print alike. Of a resource it shows what its
/// instructions depend on: no registers, and no members of structs.
std::string print(const Kernel& kernel, const Annotator& annotate = {});

/// Throws CompileError. The kernel's locations point into the text. It is not validated.
Kernel parse(std::string text, std::string name = "<ir>");

std::string_view nameOf(Type type);

}  // namespace wavelane::ir
