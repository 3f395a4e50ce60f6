// Addressing and copying values of any type, in variables or in buffers. A value in flight is a flat list of its
// scalars, with a matrix row by row.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "front/inner_indices.h"
#include "ir/builder.h"
#include "wavelane/reflection.h"

namespace wavelane::front {

/// A part of a buffer, or of a run of IR variables: one for each member that is not an array or a struct.
struct Place {
  enum class Part : uint8_t { Whole, Row, Component };

  const DataType* type = nullptr;
  Part part = Part::Whole;       ///< Of a matrix or a vector.
  uint32_t object = 0;           ///< The resource, or the first variable.
  ir::Value* slot = nullptr;     ///< Only in a buffer: its index in an array of resources.
  ir::Value* element = nullptr;  ///< In device memory, an address.
  ir::Value* offset = nullptr;   ///< In a buffer, bytes; in a variable, the component, if it is one.
  InnerIndices inner;
  ir::Value* inRange = nullptr;  ///< In a buffer: each index so far is within its own array. Null before the first.
  bool endsBuffer = false;       ///< No member of the buffer lies after it.

  bool inBuffer() const { return slot != nullptr; }
  bool inDeviceMemory() const { return inBuffer() && element->type == ir::Type::I64; }
};

/// What an atomic instruction says besides its operands.
struct AtomicKind {
  ir::Combine combine = ir::Combine::Add;
  ir::Scope scope = ir::Scope::Device;
  ir::Hint hint = ir::Hint::None;

  void applyTo(ir::Inst& inst) const {
    inst.combine = combine;
    inst.scope = scope;
    inst.hint = hint;
  }
};

/// A value of more bytes is better moved by loops than scalar by scalar.
inline constexpr uint32_t kMaxFlatBytes = 256;

/// Types must outlive the places that refer to them. An access marks its resource as used, and as writable.
class Places {
 public:
  explicit Places(ir::Builder& builder) : b_(builder) {}

  Place allocate(const std::string& name, const DataType& type, ir::Space space);
  /// A constant. `bits` holds each scalar.
  Place table(const std::string& name, const DataType& type, std::span<const uint64_t> bits);
  /// The threads of a group share the work of giving its memory first contents. A barrier must follow.
  void initialiseShared(const Place& shared, std::span<const uint64_t> bits);
  /// The same for one variable, with zeros.
  void zeroShared(uint32_t variable);
  /// The start of a resource's first element.
  Place buffer(uint32_t resource, const DataType& type) const;
  /// What lies at an i64 address in device memory. It is a place in a buffer like any other.
  Place atAddress(ir::Value* address, const DataType& type);
  /// Of a place in device memory.
  ir::Value* addressOf(const Place& place);
  /// The address of element `index` of an array that has no bounds. The index is a signed integer of any width.
  ir::Value* advance(ir::Value* address, ir::Value* index, uint32_t stride);

  Place member(const Place& base, uint32_t index);
  /// Of an array, a matrix or a vector. In a buffer, an index out of range gives a place that is out of range too.
  Place element(const Place& base, ir::Value* index);

  ir::Values load(const Place& place);
  void store(const Place& place, std::span<ir::Value* const> values);
  /// Long arrays are copied by loops. The two may be the same, but must not otherwise overlap.
  void copy(const Place& to, const Place& from);
  /// Copies `from` to every element of an array, in a loop.
  void fill(const Place& array, const Place& from);
  ir::Value* atomic(const Place& place, const AtomicKind& kind, const ir::Values& operands);
  /// What BufferSize gives.
  ir::Value* bufferSize(const Place& place);
  bool isIn(const Place& place, ir::Space space) const {
    return !place.inBuffer() && b_.kernel().variables[place.object].space == space;
  }

 private:
  void addVariables(ir::Variable prototype, const DataType& type);
  void fillShared(uint32_t variable, const std::function<ir::Values(ir::Value* element)>& valueOf);
  std::vector<Place> members(const Place& base);
  template <class Visitor>
  void forVectors(const Place& place, Visitor&& visit);
  template <class Body>
  void countTo(uint32_t end, Body&& body);
  void stepInBuffer(Place& place, const Place& base, ir::Value* index, uint32_t count);
  ir::Value* forComponent(const Place& place, const std::function<ir::Value*(uint32_t)>& access);
  ir::Values loadVector(const Place& place, uint32_t count);
  void storeVector(const Place& place, ir::Values values);
  ir::Inst* access(ir::Op op, const Place& place, const ir::Values& operands, const std::vector<ir::Type>& results);

  ir::Builder& b_;
};

/// The type of each scalar.
std::vector<ir::Type> flatten(const DataType& type);
/// How many IR variables hold the type.
uint32_t variableCount(const DataType& type);

}  // namespace wavelane::front
