// The second phase: one entry point becomes a kernel, with every call inlined.
#pragma once

#include "front/spirv/translate/context.h"
#include "front/spirv/translate/control_flow.h"
#include "front/spirv/translate/cooperative_matrices.h"
#include "front/spirv/translate/floats.h"
#include "front/spirv/translate/memory/memory_model.h"
#include "front/spirv/translate/memory/pointers.h"
#include "front/spirv/translate/memory/resources.h"
#include "front/spirv/translate/memory/variables.h"
#include "front/spirv/translate/objects.h"
#include "front/spirv/translate/specializations.h"
#include "front/spirv/translate/types.h"

namespace wavelane::spirv_reader {

/// The context, and the parts that keep what is learnt on the way. Each part knows only those above it here, but for
/// the last, which calls `translate`. The handlers of instructions keep nothing, and may use any part.
class Translator : public Context {
 public:
  using Context::Context;

  /// Call it once. A module with cooperative matrices is built for `waveSize`, unless it has a size of its own.
  ir::Kernel run(const EntryPoint& entryPoint, uint32_t waveSize);
  /// In place of `run`: the usual wave size, or a smaller one if the group would not be made of whole waves.
  uint32_t usualWaveSize(const EntryPoint& entryPoint);

  /// Readies the builder for an instruction.
  void begin(const Instruction& inst);
  /// Any instruction but those that start and end a block.
  void translate(const Instruction& inst);

  const Type& resultType(const Instruction& inst) const { return types[inst.type]; }
  ir::Type resultScalar(const Instruction& inst) const { return types[inst.type].scalarType(); }
  /// The scalars of an operand, as float arithmetic reads them.
  Values floatOperand(Id id);

  Specializations specializations{*this};
  Types types{*this};
  Origins origins;
  Objects objects{*this, types, origins};
  CooperativeMatrices matrices{*this, types, objects};
  Floats floats{*this, types};
  Pointers pointers{*this, types, origins};
  MemoryModel memory{*this, objects};
  Variables variables{*this, types, objects, memory};
  Resources resources{*this, types, objects, memory};
  ControlFlow control{*this};

 private:
  void guarded(const std::function<void()>& work);
  void declareAll(const EntryPoint& entryPoint, uint32_t waveSize);
  void build(const EntryPoint& entryPoint, uint32_t waveSize);
  void applyDecorations(const Instruction& inst);
  void finish();
};

}  // namespace wavelane::spirv_reader
