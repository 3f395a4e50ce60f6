// What stands before the name in a declaration.
#pragma once

#include <string>
#include <vector>

#include "front/hlsl/tree/types.h"

namespace wavelane::hlsl {

struct Attribute {
  std::string name;  ///< In lower case.
  Location location;
  const Token* arguments = nullptr;
};

using Attributes = std::vector<Attribute>;

struct Specifiers {
  Attributes attributes;
  const Type* type = nullptr;
  MatrixOrder order = MatrixOrder::Unstated;
  bool isStatic = false;
  bool isConst = false;
  bool isConstexpr = false;
  bool isTypedef = false;
  bool isAuto = false;  ///< `type` is then void.
  bool groupShared = false;
  bool uniform = false;
  bool in = false;
  bool out = false;
  bool precise = false;
  bool coherent = false;
  bool normalized = false;  ///< `unorm` or `snorm`.
};

}  // namespace wavelane::hlsl
