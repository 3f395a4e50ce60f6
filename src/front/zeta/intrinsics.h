// Zeta's built-in functions and operators on scalars and vectors. Atomics and `len` need places, and are elsewhere.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/builder.h"

namespace wavelane::zeta {

struct Intrinsic {
  /// What the arguments may be. They are first converted to one type.
  enum class Domain : uint8_t {
    Thread,  ///< There are none, and the result is not a constant.
    Bool,
    Whole,
    Counted,  ///< An integer, and a count of bits that does not widen it.
    Number,
    Real,    ///< An integer becomes an f32.
    Choice,  ///< A bool, then anything.
  };
  enum class Result : uint8_t { Same, Component, Bools, Words, Bits, Word, Words3, Unit };

  struct Call {
    ir::Builder& b;
    std::span<const ir::Values> arguments;
    ScalarType scalar;
  };

  std::string_view name;
  uint8_t arity;
  Domain domain;
  Result result;
  ir::Values (*emit)(const Call&);
};

const Intrinsic* findIntrinsic(std::string_view name);

struct Atomic {
  ir::Combine combine;  ///< For signed integers.
  bool subtracts = false;
};
std::optional<Atomic> findAtomic(std::string_view name);

/// Of all the built-in functions.
std::vector<std::string> intrinsicNames();

bool isComparison(std::string_view op);
/// Any binary operator but `&&` and `||`. The operands have one width; only a comparison's may differ in sign.
ir::Value* applyOperator(ir::Builder& b, std::string_view text, ir::Value* x, ScalarType xType, ir::Value* y,
                         ScalarType yType);

}  // namespace wavelane::zeta
