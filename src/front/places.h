// Addressing and copying values of any type, in variables or in buffers, for all three front ends. A value in flight is
// a flat list of its scalars, with a matrix row by row.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "front/inner_indices.h"
#include "ir/builder.h"
#include "wavelane/reflection.h"

namespace wavelane::front {

/// A part of a buffer, or of a run of IR variables: one for each member that is not an array or a struct.
struct Place {
  enum class Part : uint8_t { Whole, Row, Component };
  /// What becomes of an index that is past its own array, matrix or vector. The access is within the buffer or the
  /// variable in any case.
  enum class Overrun : uint8_t {
    Guarded,      ///< A component, or anything in a buffer, reads 0 and is not written. The checker reports it.
    Unguarded,    ///< It may reach a neighbour, as in Direct3D. The checker reports it.
    ArraysRunOn,  ///< The same, but an array may run on to the buffer's end, as in Direct3D's constant buffers.
  };

  /// For `object`, where the resource is known only later. See Places::takePendingAccesses.
  static constexpr uint32_t kPendingResource = UINT32_MAX;

  const DataType* type = nullptr;
  Part part = Part::Whole;       ///< Of a matrix or a vector.
  uint32_t object = 0;           ///< The resource, or the first variable.
  ir::Value* slot = nullptr;     ///< Only in a buffer: its index in an array of resources.
  ir::Value* element = nullptr;  ///< In device memory, an address.
  ir::Value* offset = nullptr;   ///< In a buffer, bytes; in a variable, the component, if it is one.
  InnerIndices inner;
  ir::Value* inRange = nullptr;  ///< In a buffer: each index so far is within its own array. Null before the first.
  bool endsBuffer = false;       ///< No member of the buffer lies after it.
  Overrun overrun = Overrun::Guarded;
  /// If not empty, it is a vector of these scalars of the vector, the row or the matrix, counted along the rows.
  std::vector<uint8_t> swizzle;

  /// For passing it to a function: all that is not a value, and then the values, null ones too.
  void describe(Arguments& arguments) const;
  void forEachValue(const std::function<void(ir::Value*&)>& visit);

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

  /// Adds variables, and declares them if they are private.
  Place allocate(const std::string& name, const DataType& type, ir::Space space);
  Place addVariables(const std::string& name, const DataType& type, ir::Space space);
  /// Marks the contents of whole variables as undefined.
  void declare(const Place& variable);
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

  /// A caller that knows how many variables the earlier members take can save counting them.
  Place member(const Place& base, uint32_t index, std::optional<uint32_t> variablesBefore = {});
  /// Of an array, a matrix or a vector.
  Place element(const Place& base, ir::Value* index);
  /// Of a scalar, a vector or a matrix: these of its scalars, counted along the rows.
  Place swizzle(Place base, std::span<const uint8_t> picks);
  /// A row of a matrix of this size, which is all of a matrix or a swizzle of its top left corner.
  Place rowOfCorner(Place corner, ir::Value* index, uint32_t rows, uint32_t columns);

  ir::Values load(const Place& place);
  void store(const Place& place, std::span<ir::Value* const> values);
  /// Long arrays are copied by loops. The two may be the same, but must not otherwise overlap.
  void copy(const Place& to, const Place& from);
  /// Copies `from` to every element of an array, in a loop.
  void fill(const Place& array, const Place& from);
  /// A loop of `end` turns.
  void countTo(uint32_t end, const std::function<void(ir::Value* index)>& body);
  ir::Value* atomic(const Place& place, const AtomicKind& kind, const ir::Values& operands);
  /// What BufferSize gives.
  ir::Value* bufferSize(const Place& place);
  /// The accesses to pending resources since the last call. The caller must give each its resource.
  std::vector<ir::Inst*> takePendingAccesses();
  bool isIn(const Place& place, ir::Space space) const {
    return !place.inBuffer() && b_.kernel().variables[place.object].space == space;
  }

 private:
  // places.cpp
  void addVariablesLike(ir::Variable prototype, const DataType& type);
  std::vector<Place> members(const Place& base);
  Place scalarAt(const Place& base, ir::Value* row, ir::Value* column);
  Place elementOfSwizzle(Place base, ir::Value* index);
  void stepInBuffer(Place& place, const Place& base, ir::Value* index, uint32_t count);
  void guard(Place& place, ir::Value* index, uint32_t count);

  // accesses.cpp
  void fillShared(uint32_t variable, const std::function<ir::Values(ir::Value* element)>& valueOf);
  template <class Visitor>
  void forEachLeaf(const Place& place, Visitor&& visit);
  ir::Values loadLeaf(const Place& place);
  void storeLeaf(const Place& place, std::span<ir::Value* const> values);
  ir::Value* forChosenComponent(const Place& place, const std::function<ir::Value*(uint32_t)>& access);
  ir::Value* loadChosenComponent(const Place& place);
  void storeChosenComponent(const Place& place, ir::Value* value);
  ir::Values loadRun(const Place& place, uint32_t position, uint32_t count);
  void storeRun(const Place& place, uint32_t position, ir::Values values);
  ir::Value* elementAt(const Place& place, uint32_t position);
  ir::Inst* accessBuffer(ir::Op op, const Place& place, uint32_t position, const ir::Values& data,
                         const std::vector<ir::Type>& results);

  ir::Builder& b_;
  std::vector<ir::Inst*> pending_;
};

/// value * factor + term, without the steps that would change nothing.
ir::Value* scaled(ir::Builder& b, ir::Value* value, uint32_t factor, ir::Value* term);
/// The alternative of that number. Past the last it is `otherwise`, or without that the first.
ir::Value* choose(ir::Builder& b, ir::Value* index, const ir::Values& alternatives, ir::Value* otherwise = nullptr);

/// The type of each scalar.
std::vector<ir::Type> flatten(const DataType& type);
/// How many IR variables hold the type.
uint32_t variableCount(const DataType& type);

}  // namespace wavelane::front
