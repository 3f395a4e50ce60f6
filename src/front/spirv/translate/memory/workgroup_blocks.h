// Workgroup variables that are blocks with an explicit layout. They all start at one address, so what is stored through
// one may be read as any type through another.
//
// Until the last instruction they are views of a buffer, whose accesses have byte offsets. Then that buffer becomes one
// groupshared array of integers, the *units*. A unit is no larger than the smallest store, so a store never touches its
// neighbours, and a load of part of a unit conflicts with just the stores that it overlaps. Only an atomic can force a
// larger unit, as it must be one access. Whatever is smaller is then atomic too, which hides its races from the
// checker.
#pragma once

#include <deque>
#include <string>

#include "front/spirv/translate/context.h"

namespace wavelane::spirv_reader {

class WorkgroupBlocks {
 public:
  explicit WorkgroupBlocks(Context& context) : c_(context) {}

  front::Place add(const std::string& name, DataType layout, bool zeroed);
  /// After the last instruction. Says whether it added zeros to the prologue, which a barrier must then follow.
  bool finish();

 private:
  void dropBuffer();

  Context& c_;
  std::deque<DataType> layouts_;  ///< Places refer to them.
  Location location_;
  bool zeroed_ = false;
};

}  // namespace wavelane::spirv_reader
