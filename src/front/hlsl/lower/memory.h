// Makes, takes apart, reads and writes operands.
//
// front::Places finds where each scalar of a variable or a buffer is, and emits the accesses. This adds what only HLSL
// has: resources as values, bit-fields, texels that are assigned to, `precise`, and values that are not in memory yet.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "front/hlsl/lower/operand.h"
#include "front/hlsl/lower/origins.h"
#include "front/places.h"
#include "ir/builder.h"

namespace wavelane::hlsl {

class Memory {
 public:
  Memory(Types& types, ir::Builder& builder) : types_(types), b_(builder), places_(builder) {}

  // parts.cpp
  Operand allocate(const Type* type, const std::string& name, ir::Space space, bool precise = false);
  /// Marks a new variable's contents as undefined.
  void declare(const Operand& variable) { places_.declare(variable.place); }
  /// What lies at `offset` in a constant buffer. One that is only resources has no layout.
  Operand uniform(const Type* type, Handle buffer, const DataType* layout, uint32_t offset);
  Operand bufferElement(const Type* buffer, Handle resource, Value* element);
  Operand rawElement(const Type* type, Handle resource, Value* address);
  /// In device memory, laid out as a structured buffer's element is.
  Operand atAddress(const Type* type, Value* address);

  Operand field(Operand base, uint32_t number);
  Operand index(Operand base, Value* index, const std::string& name = "temporary");
  Operand swizzle(Operand base, const Type* type, std::span<const uint8_t> picks);

  // accesses.cpp
  Values load(const Operand& operand);
  void store(const Operand& operand, const Values& values);
  void copy(const Operand& to, const Operand& from);
  /// An operand that keeps the present value, whatever is written later.
  Operand snapshot(Operand operand, const std::string& name = "temporary");
  /// Gives the old value. `data` is that of the IR's atomics.
  Value* atomic(const Operand& target, ir::Combine combine, const Values& data);
  /// An instruction on a resource; the resource's index goes before `operands`.
  ir::Inst* emit(ir::Op op, Handle resource, Values operands, const std::vector<ir::Type>& results = {},
                 Handle sampler = {});

  // texels.cpp
  /// `level` is the mip, or the sample.
  Operand texel(const Type* texture, Handle resource, const Values& coordinates, Value* level);
  /// The IR's texel for a resource's element type, and the conversion from it.
  static std::vector<ir::Type> texelTypes(const Type* element);
  Values fromTexel(const Type* element, const Values& texel);

  // flattening.cpp
  /// The scalars of an initialiser list or a cast. Each bit-field counts as one.
  using Elements = std::vector<std::pair<Value*, Scalar>>;
  /// What that one is. In a cast, DXC takes the whole word that holds the bit-field.
  enum class BitFields : uint8_t { Values, Words };
  void flatten(const Type* type, std::span<Value* const> values, Elements& elements, BitFields bitFields);
  Values assemble(const Type* type, const Elements& elements, BitFields bitFields);
  /// Converts the scalars of `from` into the first scalars of `to`, and leaves the rest of it alone.
  void overwriteStart(const Operand& to, const Operand& from);

  uint32_t strideOf(const Type* element) { return types_.layoutOf(element, BufferUse::Storage).size; }
  static bool isLarge(const Type* type);
  void markPrecise(const Operand& operand);

  Origins origins;

 private:
  void countVariables();
  Operand inBuffer(const Type* type, Handle resource, const DataType* layout);
  Operand intoVariable(const Operand& operand, const std::string& name);
  Operand arrayElement(Operand base, Value* index, const std::string& name);
  Operand row(Operand base, Value* index);
  Operand component(Operand base, Value* index);

  void loadInto(const Operand& operand, Values& values);
  void storeFrom(const Operand& operand, std::span<Value* const> values);
  void noteAccesses(const Operand& operand);

  Values loadWholeTexel(const Operand& operand);
  Values loadTexel(const Operand& operand);
  void storeTexel(const Operand& operand, std::span<Value* const> values);

  Operand wordOf(Operand bitField);
  Value* extract(Value* word, const BitField& bits);
  Value* insert(Value* word, const BitField& bits, Value* value);
  /// Takes what it uses off the front of `rest`, as does storeElements.
  void assembleInto(const Type* type, std::span<const Elements::value_type>& rest, Values& values, BitFields bitFields);
  void storeElements(const Operand& to, std::span<const Elements::value_type>& rest);

  Types& types_;
  ir::Builder& b_;
  front::Places places_;
  size_t loaded_ = 0;
  std::map<std::pair<const Type*, Values>, Operand> tables_;
};

}  // namespace wavelane::hlsl
