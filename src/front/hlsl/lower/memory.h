// Where values live while a kernel is lowered, and the instructions that read and write them.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "front/hlsl/lower/origins.h"
#include "front/hlsl/tree/types.h"
#include "front/inner_indices.h"
#include "ir/builder.h"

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

/// What an expression denotes. Choosing a part of it reads nothing, so an access touches only what it names.
struct Place {
  enum class Kind : uint8_t {
    Scalars,   ///< `values`, as they are.
    Splat,     ///< Every scalar is `values[0]`, converted from `scalar`.
    Variable,  ///< IR variables from `first` on, at `element`.
    Buffer,    ///< `element` of `resource`, at `offset` plus `fixedOffset`. Objects in it are resources of their own.
    Texel,     ///< Of `resource`, at the x, y, z and mip in `values`.
  };

  Kind kind = Kind::Scalars;
  const Type* type = nullptr;
  Values values;
  bool readOnly = false;  ///< Nothing changes it while it is in use.
  bool precise = false;
  Scalar scalar = Scalar::UInt;
  front::InnerIndices inner;

  uint32_t first = 0;
  Value* element = nullptr;
  uint32_t rows = 1;           ///< Of the matrix that it is, or is part of.
  Value* chosenRow = nullptr;  ///< When only the running shader knows.

  Handle resource;
  Value* offset = nullptr;
  uint32_t fixedOffset = 0;
  bool inConstants = false;
  const DataType* layout = nullptr;
  Value* objectIndex = nullptr;  ///< With `first`, the Handle of the first object in it.
  const Type* texel = nullptr;

  /// For a numeric type, where each scalar is: its byte offset in a Buffer, and otherwise its number along the rows.
  std::vector<uint32_t> picks;
  Value* chosenPick = nullptr;  ///< The one of `picks` that it is, when only the running shader knows.
  const BitField* bits = nullptr;
  std::shared_ptr<const Place> instance;  ///< What an interface stands for, if that is known.

  static Place of(const Type* type, Values values) {
    return {.type = type, .values = std::move(values), .readOnly = true};
  }
};

class Memory {
 public:
  Memory(Types& types, ir::Builder& builder) : types_(types), b_(builder) {}

  Place allocate(const Type* type, const std::string& name, ir::Space space, bool precise = false);
  /// Marks a new variable's contents as undefined.
  void declare(const Place& variable);
  Place inBuffer(const Type* type, Handle resource, Value* element, Value* offset, const DataType* layout,
                 uint32_t fixedOffset = 0);
  Place bufferElement(const Type* buffer, Handle resource, Value* element);
  Place rawElement(const Type* type, Handle resource, Value* address);
  /// `level` is the mip, or the sample.
  Place texel(const Type* texture, Handle resource, const Values& coordinates, Value* level);

  Place field(Place base, uint32_t number);
  Place index(Place base, Value* index, const std::string& name = "temporary");
  static Place swizzle(Place base, const Type* type, std::span<const uint8_t> picks);

  Values load(const Place& place);
  void store(const Place& place, const Values& values);
  void copy(const Place& to, const Place& from);
  /// A place that keeps the present value, whatever is written later.
  Place snapshot(Place place, const std::string& name = "temporary");
  /// Gives the old value. `operands` are those of the IR's atomics.
  Value* atomic(const Place& place, ir::Combine combine, const Values& operands);

  /// An instruction on a resource; the resource's index goes before `operands`.
  ir::Inst* emit(ir::Op op, Handle resource, Values operands, const std::vector<ir::Type>& results = {},
                 Handle sampler = {});
  /// The IR's texel for a resource's element type, and the conversions between them.
  static std::vector<ir::Type> texelTypes(const Type* element);
  Values fromTexel(const Type* element, const Values& texel);

  /// The scalars of an initialiser list or a cast. Each bit-field counts as one.
  using Elements = std::vector<std::pair<Value*, Scalar>>;
  /// What that one is. In a cast, DXC takes the whole word that holds the bit-field.
  enum class BitFields : uint8_t { Values, Words };
  void flatten(const Type* type, std::span<Value* const> values, Elements& elements, BitFields bitFields);
  Values assemble(const Type* type, const Elements& elements, BitFields bitFields);
  /// Converts the scalars of `from` into the first scalars of `to`, and leaves the rest of it alone.
  void overwriteStart(const Place& to, const Place& from);

  uint32_t strideOf(const Type* element) { return types_.layoutOf(element, BufferUse::Storage).size; }
  Value* choose(Value* index, const Values& alternatives);
  static bool isLarge(const Type* type);
  void markPrecise(const Place& place);

  Origins origins;

 private:
  void addVariables(const Type* type, ir::Variable variable);
  Place intoVariable(const Place& place, const std::string& name);
  Place component(Place base, Value* index);
  Place row(Place base, Value* index);
  static void enter(Place& place);
  Value* scaled(Value* base, Value* index, uint32_t step);

  void loadInto(const Place& place, Values& values);
  Values loadPicks(const Place& place);
  Values loadRun(const Place& place, uint32_t pick, uint32_t count);
  Values loadTexel(const Place& place);
  void storeFrom(const Place& place, std::span<Value* const> values);
  void storePicks(const Place& place, std::span<Value* const> values);
  void storeRun(const Place& place, uint32_t pick, Values values);
  void storeTexel(const Place& place, std::span<Value* const> values);
  /// How many of the sorted picks, from the first, one instruction can reach.
  size_t runLength(const Place& place, std::span<const uint32_t> picks) const;
  std::pair<Value*, uint32_t> locate(const Place& variable, uint32_t pick);
  Value* address(const Place& buffer, uint32_t pick);

  Place wordOf(Place bitField);
  Value* extract(Value* word, const BitField& bits);
  Value* insert(Value* word, const BitField& bits, Value* value);
  /// Takes what it uses off the front of `rest`, as does storeElements.
  void assembleInto(const Type* type, std::span<const Elements::value_type>& rest, Values& values, BitFields bitFields);
  void storeElements(const Place& to, std::span<const Elements::value_type>& rest);

  Types& types_;
  ir::Builder& b_;
  size_t loaded_ = 0;
  std::map<std::pair<const Type*, Values>, Place> tables_;
};

}  // namespace wavelane::hlsl
