#pragma once

#include "front/hlsl/preprocess/token.h"
#include "support/diagnostics.h"

namespace wavelane::hlsl {

/// The value of an `#if`, whose macros are already expanded. A malformed one is reported, and false.
bool evaluateCondition(Location directive, const Tokens& tokens, Diagnostics& diagnostics);

}  // namespace wavelane::hlsl
