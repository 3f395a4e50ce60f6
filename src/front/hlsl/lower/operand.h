#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "front/hlsl/tree/types.h"
#include "front/places.h"

namespace wavelane::hlsl {

using ir::Value;
using ir::Values;

/// A resource as a value.
struct Handle {
  Value* number = nullptr;  ///< From 1. It need not be a constant: see origins.h.
  Value* index = nullptr;

  Handle() = default;
  Handle(Value* number, Value* index) : number(number), index(index) {}
  explicit Handle(const Values& scalars) : Handle(scalars[0], scalars[1]) {}
};

/// What an expression denotes: values, a place in memory, or a texel. Choosing a part of it reads nothing, so an access
/// touches only what it names.
struct Operand {
  enum class Kind : uint8_t {
    Scalars,   ///< `values`, as they are.
    Splat,     ///< Every scalar is `values[0]`, converted from `scalar`.
    Variable,  ///< At `place`.
    Buffer,    ///< At `place`, in `resource` or in device memory. Objects in a uniform are resources of their own.
    Texel,     ///< Of `resource`, at the x, y, z and mip in `values`.
  };

  /// A part of a constant buffer, or a global resource.
  struct Uniform {
    uint32_t memberOffset = 0;  ///< With its array indices at 0. It says which member is used.
    bool isFixed = true;        ///< Each index so far is a constant that is in range.
    uint32_t firstObject = 0;   ///< With `objectIndex`, the Handle of the first object in it.
    Value* objectIndex = nullptr;
  };

  /// Some channels of a texel.
  struct Texel {
    const Type* element = nullptr;
    std::vector<uint32_t> channels;
    Value* chosen = nullptr;  ///< The one of `channels` that it is, when only the running shader knows.
  };

  Kind kind = Kind::Scalars;
  const Type* type = nullptr;
  Values values;
  bool readOnly = false;  ///< Nothing changes it while it is in use.
  bool precise = false;
  Scalar scalar = Scalar::UInt;

  front::Place place;  ///< A texel has only its inner indices.
  Handle resource;
  Uniform uniform;
  Texel texel;
  const BitField* bits = nullptr;
  std::shared_ptr<const Operand> instance;  ///< What an interface stands for, if that is known.

  static Operand of(const Type* type, Values values) {
    return {.type = type, .values = std::move(values), .readOnly = true};
  }

  bool isUniform() const { return uniform.objectIndex != nullptr; }
  /// Of a Variable.
  uint32_t firstVariable() const { return place.object; }
};

}  // namespace wavelane::hlsl
