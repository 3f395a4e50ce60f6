#pragma once

#include <span>
#include <vector>

#include "front/spirv/translate/objects.h"

namespace wavelane::spirv_reader {

/// Following, reading and writing pointers. What a pointer refers to is known by now (choices.h): it is a front::Place,
/// or one of the steps that lead from a resource's variable to its first place.
class Pointers {
 public:
  Pointers(Context& context, Types& types, Origins& origins) : c_(context), types_(types), origins_(origins) {}

  /// One index of an access chain.
  Object step(Object pointer, Value* index);
  /// To another element of the array that the pointer is in, as OpPtrAccessChain does. The count is signed.
  Object advance(Object pointer, Value* count);
  /// The same, where the elements of a buffer lie `stride` bytes apart whatever the pointer's type says.
  Object advance(Object pointer, Value* count, uint32_t stride);
  /// How many elements `to`, which is a pointer as data, lies before the pointer.
  Value* distance(const Object& pointer, const Values& to);
  Values load(const Object& pointer);
  void store(const Object& pointer, std::span<Value* const> values);
  void requireWritable(const Object& pointer) const;
  /// Of a block's run-time array.
  Value* arrayLength(const Object& block, uint32_t member);

 private:
  uint32_t strideOf(const Object& pointer) const;
  uint32_t elementBytesOf(const front::Place& place) const;
  std::vector<front::Place> placesOf(const Object& pointer);
  void noteConstantsUsed(const Object& pointer, const Value* member);

  Context& c_;
  Types& types_;
  Origins& origins_;
};

}  // namespace wavelane::spirv_reader
