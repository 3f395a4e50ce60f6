#pragma once

#include <functional>

#include "front/calls.h"
#include "front/hlsl/lower/memory.h"

namespace wavelane::hlsl {

/// Visits every value of an operand, null ones too. The operand gets its own copy of what an interface stands for.
void forEachValue(Operand& operand, const std::function<void(Value*&)>& visit);

/// Adds the operand to the arguments of a call, which may give resources back as its result or through a parameter.
void passOperand(front::Arguments& arguments, Operand& operand, bool returnsResources);

}  // namespace wavelane::hlsl
