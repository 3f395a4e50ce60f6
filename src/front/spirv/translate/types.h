#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "front/spirv/binary/grammar.h"
#include "front/spirv/translate/context.h"

namespace wavelane::spirv_reader {

struct Type {
  Id id = 0;
  Instruction declaration;
  ScalarType scalar = ScalarType::UInt32;
  uint32_t length = 0;             ///< Of a vector, a matrix or an array.
  std::vector<const Type*> parts;  ///< The members, or the one element, pointee or image.
  std::vector<uint64_t> starts;    ///< Of each member among the scalars.
  uint64_t scalars = 0;
  uint64_t nodes = 1;  ///< It and its parts, and theirs.
  bool isData = true;  ///< It holds no image or sampler, and no pointer but an address.

  bool is(spv::Op op) const { return declaration.op == op; }
  /// A pointer into device memory, which is one 64-bit scalar.
  bool isAddress() const {
    return is(spv::OpTypeForwardPointer) ||
           (is(spv::OpTypePointer) && declaration[0] == spv::StorageClassPhysicalStorageBuffer);
  }
  /// Any other pointer, an image or a sampler. As data it is the words that memory/origins.h describes.
  bool isHeld() const { return !isData && !isArray() && !is(spv::OpTypeStruct); }
  bool isArray() const { return is(spv::OpTypeArray) || is(spv::OpTypeRuntimeArray); }
  bool isCooperative() const { return is(newer::OpTypeCooperativeMatrixKHR); }
  const Type& part(size_t i = 0) const { return *parts.at(is(spv::OpTypeStruct) ? i : 0); }
  ir::Type scalarType() const { return ir::typeOf(scalar); }
};

/// The module's types, and their descriptions for front::Places.
class Types {
 public:
  explicit Types(Context& context) : c_(context) {}

  /// Only OpTypeArray and cooperative matrices use `arrayLength`.
  void declare(const Instruction& inst, uint32_t arrayLength = 0);
  const Type& operator[](Id id) const;

  /// For a variable or a value. Refuses a type that is too large for either.
  const DataType& layoutOf(const Type& type);
  /// For a buffer: with the offsets and strides of its decorations.
  DataType explicitLayoutOf(const Type& block) const { return describe(block, true, {}); }
  /// The same, kept for as long as this lives.
  const DataType& layoutInDeviceMemory(const Type& type);
  Values zeros(const Type& type);

 private:
  /// The struct member that a type lies in, whose decorations give the layout of a matrix.
  struct Holder {
    Id structure = 0;
    uint32_t member = 0;
  };

  void declareAddress(const Instruction& inst);
  ScalarType scalarOf(const Instruction& inst) const;
  DataType describe(const Type& type, bool laidOut, Holder holder) const;
  DataType describeMatrix(const Type& type, Holder holder) const;
  DataType describeArray(const Type& type, bool laidOut, Holder holder) const;
  DataType describeStruct(const Type& type, bool laidOut) const;
  uint32_t checkedSize(uint64_t bytes) const;

  Context& c_;
  std::unordered_map<Id, Type> types_;
  std::unordered_map<Id, DataType> layouts_;
  std::unordered_map<Id, DataType> explicitLayouts_;
};

}  // namespace wavelane::spirv_reader
