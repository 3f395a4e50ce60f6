// The built-in functions and methods. One row of a table gives an overload's prototype and its meaning.
#pragma once

#include <span>
#include <string_view>

#include "front/hlsl/dialect.h"
#include "front/hlsl/intrinsics/prototype.h"
#include "front/hlsl/lower/memory.h"
#include "front/vectors.h"

namespace wavelane::hlsl {

namespace vectors = front::vectors;
using vectors::componentwise;

/// What T may be. Other arguments convert to it, except for the Bits domains.
enum class Domain : uint8_t { Any, Number, Real, Float, Integer, Word, Long, Bits16, Bits32 };

struct Intrinsic;

struct Argument {
  const Type* type = nullptr;
  /// An `out` argument that is left empty is a status, and says that all was mapped.
  Values values;
  Operand target;  ///< Of an atomic, or of an `out` argument.
  std::string text;
};

struct Call {
  ir::Builder& b;
  Memory& memory;
  const Dialect& dialect;
  const Intrinsic& intrinsic;
  const Type* result;
  std::vector<Argument> arguments;  ///< A method's object is the first.
  bool usesQuads = false;
  bool needsConstants = false;  ///< It takes arguments that must be constants.

  Values& operator[](size_t index) { return arguments[index].values; }
  const Type* type(size_t index) const { return arguments[index].type; }
  Scalar scalar(size_t index = 0) const { return type(index)->scalar; }
  size_t size() const { return arguments.size(); }
};

enum class Access : uint8_t { Any, ReadOnly, Writable };

struct Intrinsic {
  std::string_view name;
  Prototype prototype;
  /// Null for one that only the other stages may call.
  Values (*lower)(Call&) = nullptr;
  Domain domain = Domain::Any;
  uint32_t objects = 0;  ///< For a method, the traits of which its object has one.
  Access access = Access::Any;
};

std::span<const Intrinsic> mathIntrinsics();
std::span<const Intrinsic> threadIntrinsics();
std::span<const Intrinsic> addressIntrinsics();
std::span<const Intrinsic> resourceMethods();

/// The difference across a quad, along axis 0 or 1.
Value* derivative(Call& call, Value* value, unsigned axis, bool fine);
/// An atomic on `target`, whose operands start at argument 1, or 2 for a method.
Values lowerAtomic(Call& call, const Operand& target, ir::Combine combine);

}  // namespace wavelane::hlsl
