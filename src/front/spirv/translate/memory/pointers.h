#pragma once

#include <span>
#include <vector>

#include "front/spirv/translate/objects.h"

namespace wavelane::spirv_reader {

/// Following, reading and writing pointers. A pointer is known as the kernel is built: it is a front::Place, or one of
/// the steps that lead from a resource's variable to its first place.
class Pointers {
 public:
  Pointers(Context& context, Types& types) : c_(context), types_(types) {}

  /// One index of an access chain.
  Object step(Object pointer, Value* index);
  Values load(const Object& pointer);
  void store(const Object& pointer, std::span<Value* const> values);
  void requireWritable(const Object& pointer) const;
  /// Of a block's run-time array.
  Value* arrayLength(const Object& block, uint32_t member);

 private:
  std::vector<front::Place> placesOf(const Object& pointer);
  void noteConstantsUsed(const Object& pointer, const Value* member);

  Context& c_;
  Types& types_;
};

}  // namespace wavelane::spirv_reader
