#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "front/hlsl/tree/ast.h"

namespace wavelane::hlsl {

/// The types that a function takes and gives in one call.
struct Signature {
  struct Parameter {
    enum class Mode : uint8_t { In, Out, InOut, Atomic, Omitted };
    const Type* type = nullptr;
    Mode mode = Mode::In;
  };

  const Type* result = nullptr;
  std::vector<Parameter> parameters;  ///< One for each argument, and any Omitted ones between them.
};

/// The overloads of a built-in function, or with `object` of a method.
std::vector<const Intrinsic*> findIntrinsics(std::string_view name, const Type* object = nullptr);
std::vector<std::string> intrinsicNames(const Type* object = nullptr);

/// Nothing when the number or kinds of the arguments do not suit. `explicitType` is the T of `Load<T>`.
std::optional<Signature> instantiate(const Intrinsic& intrinsic, Program& program, const Type* object,
                                     const Type* explicitType, const Exprs& arguments);

/// The type that a literal takes when nothing else decides, and otherwise the expression's own.
const Type* settledType(Types& types, const Expr& expr);

}  // namespace wavelane::hlsl
