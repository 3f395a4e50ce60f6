#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "front/zeta/syntax.h"
#include "wavelane/reflection.h"

namespace wavelane::zeta {

struct Type {
  enum class Kind : uint8_t {
    Unit,
    Never,  ///< Of an expression that jumps away. It converts to anything.
    Scalar,
    Vector,
    Array,
    Vec,
    Struct,
    Number,  ///< No type, but the value of an integer generic parameter.
  };

  Kind kind = Kind::Unit;
  ScalarType scalar = ScalarType::Bool;
  uint64_t count = 0;            ///< A length, or a Number's value.
  std::vector<Type*> arguments;  ///< The element, or a struct's generic arguments.
  const Struct* declaration = nullptr;
  std::vector<Type*> fields;
  uint64_t scalars = 0;  ///< How many a value holds.
  uint64_t leaves = 0;   ///< How many scalar or vector fields it has, not counting arrays' lengths.

  // The type of a literal without a suffix is open until its context closes it. Meanwhile `scalar` is its default.
  bool open = false;
  bool negated = false;
  uint64_t largest = 0;
  Type* same = nullptr;

  bool is(Kind other) const { return kind == other; }
  Type* element() const { return arguments[0]; }
};

/// What inference has made of a scalar or vector's component so far.
Type* scalarPart(Type* type);
inline ScalarType scalarOf(Type* type) { return scalarPart(type)->scalar; }

inline bool isArithmetic(const Type* type) { return type->is(Type::Kind::Scalar) || type->is(Type::Kind::Vector); }
constexpr bool isReal(ScalarType scalar) { return scalar >= ScalarType::Float32; }
constexpr bool isWhole(ScalarType scalar) { return scalar != ScalarType::Bool && !isReal(scalar); }

std::optional<ScalarType> scalarNamed(std::string_view name);
std::vector<std::string> scalarNames();
std::string nameOf(Type* type);
uint64_t largestValue(ScalarType whole);

/// Whether the types are, or have now been made, the same.
bool unify(Type* a, Type* b);
/// Closes every open type inside with its default.
Type* settle(Type* type);
/// Notes that an open integer type must be signed.
void requireSign(Type* type);

/// In C layout.
DataType dataTypeOf(Type* type);

/// Owns types.
class Types {
 public:
  Type* add(Type type) { return &types_.emplace_back(std::move(type)); }
  Type* scalar(ScalarType scalar) {
    return add({.kind = Type::Kind::Scalar, .scalar = scalar, .scalars = 1, .leaves = 1});
  }
  Type* integerLiteral(uint64_t largest, bool negated);
  Type* realLiteral();
  Type* sequence(Type::Kind kind, Type* element, uint64_t count);
  Type* number(uint64_t value) { return add({.kind = Type::Kind::Number, .count = value}); }
  /// A scalar or vector of `shape`'s length.
  Type* shaped(const Type* shape, Type* component) {
    return shape->is(Type::Kind::Vector) ? sequence(Type::Kind::Vector, component, shape->count) : component;
  }
  /// The type in which two numeric scalars are combined.
  Type* common(Type* a, Type* b);

 private:
  std::deque<Type> types_;
};

}  // namespace wavelane::zeta
