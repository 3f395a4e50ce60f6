// The built-in functions and methods. One row of a table gives an overload's signature and its meaning.
//
// A signature is the result, a colon, and the parameters, of which those after `|` are optional. Each is two letters.
//
//   The scalar   T  the one that suits all such arguments, within the row's domain
//                b  bool     i  int       u  uint       f  float      d  double
//                h  float16_t    s  int16_t    w  uint16_t    q  uint64_t    G  that of the resource's element
//   The shape    *  the one that suits all such arguments     v  the same, but no matrix     m  a matrix or a scalar
//                t  that matrix transposed     1 to 4  so many
//                c  the resource's coordinates     p  those and a mip     g  a gradient     o  an offset, if it has one
//                z  each of its sizes: a vector as a result, and otherwise a parameter for each
//   Whole types  -- void    EE the resource's element    XX the template's argument    SS, CC a sampler, a comparison
//                sampler    AA any type but a number    $$ a string    .. any more arguments
//
// `>` marks an `out` parameter, and `&` the memory that an atomic acts on.
#pragma once

#include <span>
#include <string_view>

#include "front/hlsl/dialect.h"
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
  std::string_view signature;
  /// Null for one that only the other stages may call.
  Values (*lower)(Call&) = nullptr;
  Domain domain = Domain::Any;
  uint32_t objects = 0;  ///< For a method, the traits of which its object has one.
  Access access = Access::Any;
};

/// The signature of `mul`, whose shapes follow rules of their own.
inline constexpr std::string_view kProductSignature = "product";

std::span<const Intrinsic> mathIntrinsics();
std::span<const Intrinsic> threadIntrinsics();
std::span<const Intrinsic> resourceMethods();

/// The difference across a quad, along axis 0 or 1.
Value* derivative(Call& call, Value* value, unsigned axis, bool fine);
/// An atomic on `target`, whose operands start at argument 1, or 2 for a method.
Values lowerAtomic(Call& call, const Operand& target, ir::Combine combine);

}  // namespace wavelane::hlsl
