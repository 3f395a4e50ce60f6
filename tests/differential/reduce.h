#pragma once

#include <functional>

#include "differential/shader.h"

namespace wavelane::differential {

/// Drops statements and simplifies expressions for as long as the shader still `fails`.
Shader reduce(Shader shader, const std::function<bool(const Shader&)>& fails);

}  // namespace wavelane::differential
