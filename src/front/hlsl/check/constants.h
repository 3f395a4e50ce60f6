#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "front/hlsl/tree/ast.h"

namespace wavelane::hlsl {

/// Evaluates constant expressions, by lowering them and seeing whether everything folded.
class Constants {
 public:
  explicit Constants(Program& program);
  ~Constants();

  /// The bits of each scalar, or nothing if it is not a constant.
  std::optional<std::vector<uint64_t>> evaluate(const Expr& expr);

 private:
  struct Scratch;

  Program& program_;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace wavelane::hlsl
