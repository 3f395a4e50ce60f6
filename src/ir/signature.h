// The signatures of ops.def, parsed while compiling. A mistake in a row fails the build.
#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

#include "ir/ops.h"
#include "ir/type.h"

namespace wavelane::ir {

/// What a type's word in a signature allows.
struct TypeRule {
  enum class Kind : uint8_t { Bool, I32, F32, Integer, Float, Bits, Any };

  Kind kind = Kind::Any;
  bool shared = false;  ///< It is one type wherever the signature has this word.

  constexpr bool allows(Type type) const {
    switch (kind) {
      case Kind::Bool:
      case Kind::I32:
      case Kind::F32: return type == only();
      case Kind::Integer: return isInteger(type);
      case Kind::Float: return isFloat(type);
      case Kind::Bits: return !isFloat(type);
      case Kind::Any: break;
    }
    return true;
  }

  /// For a rule that allows one type.
  constexpr Type only() const {
    if (kind == Kind::Bool) return Type::Bool;
    return kind == Kind::F32 ? Type::F32 : Type::I32;
  }
};

struct Parameter {
  TypeRule type;
  char repeat = 0;  ///< '+' or '*', only on the last.
  std::string_view name;
};

/// The operands, or the results.
struct Parameters {
  std::array<Parameter, 17> items;
  size_t count = 0;

  constexpr const Parameter& last() const { return items[count - 1]; }
  constexpr bool repeats() const { return count != 0 && last().repeat != 0; }
  /// The fewest values that match.
  constexpr size_t least() const { return repeats() && last().repeat == '*' ? count - 1 : count; }
  /// Gives `count` if none has the name.
  constexpr size_t find(std::string_view name) const {
    size_t position = 0;
    while (position < count && items[position].name != name) ++position;
    return position;
  }
};

struct Signature {
  std::string_view immediate;
  Parameters operands;
  Parameters results;
};

namespace detail {

/// Removes and gives what comes before the separator, or else everything, and skips the spaces that follow.
constexpr std::string_view takeUpTo(std::string_view& text, std::string_view separator) {
  const size_t end = std::min(text.find(separator), text.size());
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(std::min(end + separator.size(), text.size()));
  while (text.starts_with(' ')) text.remove_prefix(1);
  return taken;
}

constexpr TypeRule parseTypeRule(std::string_view word) {
  using enum TypeRule::Kind;
  if (word == "i32") return {I32};
  if (word == "f32") return {F32};
  if (word == "bool") return {Bool};
  if (word == "int" || word == "Int") return {Integer, word == "Int"};
  if (word == "float" || word == "Float") return {Float, word == "Float"};
  if (word == "any" || word == "Any") return {Any, word == "Any"};
  if (word == "Bits") return {Bits, true};
  throw std::invalid_argument("no such type in a signature");
}

constexpr Parameters parseParameters(std::string_view text) {
  Parameters parameters;
  while (!text.empty()) {
    Parameter& parameter = parameters.items[parameters.count++];
    std::string_view words = takeUpTo(text, ",");
    std::string_view type = takeUpTo(words, " ");
    if (type.ends_with('+') || type.ends_with('*')) {
      parameter.repeat = type.back();
      type.remove_suffix(1);
    }
    parameter.type = parseTypeRule(type);
    parameter.name = takeUpTo(words, " ");
  }
  return parameters;
}

constexpr Signature parseSignature(std::string_view text) {
  Signature signature;
  if (text.starts_with('#')) signature.immediate = takeUpTo(text, ";").substr(1);
  signature.operands = parseParameters(takeUpTo(text, "->"));
  signature.results = parseParameters(text);
  return signature;
}

inline constexpr Signature kSignatures[] = {
#define OP(name, text, signature, traits) parseSignature(signature),
#include "ir/ops.def"
#undef OP
};

}  // namespace detail

constexpr const Signature& signatureOf(Op op) { return detail::kSignatures[static_cast<size_t>(op)]; }

/// Of an operation that takes a fixed number.
constexpr size_t operandCount(Op op) { return signatureOf(op).operands.count; }

consteval size_t positionOf(Op op, std::string_view operand) {
  const size_t position = signatureOf(op).operands.find(operand);
  if (position == operandCount(op)) throw std::invalid_argument("the operation has no such operand");
  return position;
}

}  // namespace wavelane::ir
