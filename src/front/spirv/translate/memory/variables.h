#pragma once

#include <cstdint>

#include "front/spirv/translate/memory/memory_model.h"
#include "front/spirv/translate/memory/workgroup_blocks.h"

namespace wavelane::spirv_reader {

/// The variables that are not resources: a function's, a thread's, a workgroup's, and the built-in ones.
class Variables {
 public:
  Variables(Context& context, Types& types, Objects& objects, MemoryModel& memory)
      : c_(context), types_(types), objects_(objects), memory_(memory) {}

  /// DerivativeGroupQuads: each four lanes in turn are a square of 2 x 2 threads.
  void arrangeInQuads() { inQuads_ = true; }

  /// A global variable is made in the prologue, and only if the entry point uses it.
  void declare(const Instruction& inst);
  /// After the last instruction.
  void finish();

 private:
  void allocate(const Instruction& inst);
  void allocateBlock(const Instruction& inst);
  Values builtIn(uint32_t which);
  Values localId();
  Values laneMask(uint32_t which);

  Context& c_;
  Types& types_;
  Objects& objects_;
  MemoryModel& memory_;
  WorkgroupBlocks blocks_{c_};
  bool inQuads_ = false;
  bool initialisesGroupMemory_ = false;
};

}  // namespace wavelane::spirv_reader
