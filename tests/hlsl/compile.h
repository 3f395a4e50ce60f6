#pragma once

#include <gmock/gmock.h>

#include <string>

#include "front/hlsl/hlsl.h"
#include "ir/validate.h"

namespace wavelane::hlsl {

/// The first entry point.
inline ir::Kernel compile(const std::string& text, const CompileOptions& options = {},
                          const std::string& name = "a.hlsl") {
  const auto module = load(name, text, options);
  ir::Kernel kernel = module->lower(module->entryPoints().empty() ? "main" : module->entryPoints().front());
  ir::validate(kernel);
  return kernel;
}

/// Empty if it compiles.
inline std::string errorsOf(const std::string& text, const CompileOptions& options = {},
                            const std::string& name = "a.hlsl") {
  try {
    compile(text, options, name);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

inline std::string shader(const std::string& globals, const std::string& body = "") {
  return globals + "\nRWStructuredBuffer<int> Out;\n[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {\n" +
         body + "\n}\n";
}

}  // namespace wavelane::hlsl
