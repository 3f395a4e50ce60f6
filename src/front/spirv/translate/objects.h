#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "front/spirv/translate/memory/origins.h"
#include "front/spirv/translate/types.h"

namespace wavelane::spirv_reader {

/// What an id stands for: data, a pointer, or an image or a sampler.
struct Object {
  /// What the next index of an access chain picks.
  enum class Next : uint8_t {
    Part,        ///< A member, an element, a column or a component of `place`.
    Resource,    ///< One of an array of resources.
    SoleMember,  ///< The array that is the only member of a structured buffer's block.
    Element,     ///< One of that array's elements.
  };
  /// A resource, and the index in it if it is an array.
  struct Handle {
    uint32_t resource = 0;
    Value* slot = nullptr;
  };

  const Type* type = nullptr;  ///< For a pointer, what it points to.
  Values scalars;              ///< A matrix goes column by column. For a pointer to a texel, the coordinates.
  front::Place place;
  Next next = Next::Part;
  bool structured = false;  ///< The block's one array is a structured buffer's elements.
  bool isVolatile = false;
  Handle image;
  Handle sampler;
  Origin origin = 0;
  const Type* pointerType = nullptr;  ///< Of a pointer that is not a variable.
  const Type* parent = nullptr;       ///< What the last index of its access chain picked from.

  bool isData() const { return place.type == nullptr && image.slot == nullptr && sampler.slot == nullptr; }
};

Origins::Class classOfHeld(const Type& type);

/// The object of each id so far. A function's ids get new objects each time that it is translated.
class Objects {
 public:
  Objects(Context& context, Types& types, Origins& origins) : c_(context), types_(types), origins_(origins) {}

  void define(Id id, Object object);
  /// The instruction's result, from its data. An address becomes a pointer.
  void define(const Instruction& inst, Values scalars);
  /// `declare` must define the id. It runs when the id is first used, if it ever is.
  void defer(Id id, std::function<void()> declare) { deferred_[id] = std::move(declare); }
  /// Says that the id is to be a variable, pointers to which may be held.
  void makeOrigin(Id variable) { variables_.insert(variable); }

  const Object& operator[](Id id);
  /// Whether it is a pointer, an image or a sampler that is only data so far. Any number will do for the id.
  bool isHeld(Id id) const;
  /// A pointer, an image or a sampler becomes an address or a held value.
  const Values& data(Id id);
  /// For an operand whose type the validator has not checked.
  const Values& dataOfType(Id id, const Type* type);
  Value* scalar(Id id);
  /// A constant integer, or UINT32_MAX if it is larger.
  uint32_t number(Id id);

 private:
  Values hold(const Object& object);

  Context& c_;
  Types& types_;
  Origins& origins_;
  std::unordered_set<Id> variables_;
  std::deque<Values> asData_;  ///< What data() has given for the objects that are not data.
  std::unordered_map<Id, Object> objects_;
  std::unordered_map<Id, std::function<void()>> deferred_;
};

}  // namespace wavelane::spirv_reader
