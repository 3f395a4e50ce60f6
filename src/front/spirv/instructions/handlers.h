// The one dispatch on the opcode. To add an instruction, write its handler in the file for its subject, and register
// it at the foot of that file. If Debian 12's SPIRV-Tools does not know it, give it a row in binary/grammar.cpp too.
#pragma once

#include <functional>
#include <unordered_map>

#include "front/spirv/translate/translator.h"

namespace wavelane::spirv_reader {

class Handlers {
 public:
  /// Defines the instruction's result itself, if there is one.
  using Statement = std::function<void(Translator&, const Instruction&)>;
  /// Gives the scalars of the instruction's result.
  using Expression = std::function<Values(Translator&, const Instruction&)>;

  static const Handlers& all();
  /// Null for an instruction that is not supported.
  const Statement* find(spv::Op op) const;

  void statement(spv::Op op, Statement handler);
  void expression(spv::Op op, Expression handler);
  /// An expression whose result is flushed, if it is a float and the entry point asks for that.
  void arithmetic(spv::Op op, Expression handler);

 private:
  std::unordered_map<spv::Op, Statement> table_;
};

/// Reads the mask of memory operands at `next`, and what it brings, and leaves `next` after them.
Sharing takeMemoryOperands(Translator& t, const Instruction& inst, size_t& next);

// One for each file of this folder.
void addDeclarations(Handlers& on);
void addIntegerInstructions(Handlers& on);
void addDotProducts(Handlers& on);
void addFloatInstructions(Handlers& on);
void addCompositeInstructions(Handlers& on);
void addMemoryInstructions(Handlers& on);
void addAtomicsAndBarriers(Handlers& on);
void addImageInstructions(Handlers& on);
void addSubgroupInstructions(Handlers& on);
void addCooperativeMatrixInstructions(Handlers& on);
void addCooperativeMemoryInstructions(Handlers& on);
void addGlslInstructions(Handlers& on);

/// An OpExtInst of the set NonSemantic.DebugPrintf.
void debugPrintf(Translator& t, const Instruction& inst);

}  // namespace wavelane::spirv_reader
