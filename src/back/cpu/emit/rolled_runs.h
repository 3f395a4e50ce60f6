#pragma once

#include <map>
#include <span>
#include <vector>

#include "back/cpu/emit/instructions.h"

namespace wavelane::cpu {

/// Emits a long run of arithmetic once, in a loop over the registers of a step, where each instruction would otherwise
/// stand once for each register. A wave can take up to 32 registers, which would multiply a large kernel's compile
/// time by as much.
class RolledRuns {
 public:
  RolledRuns(Lanes& lanes, KernelModule& module, Instructions& values) : l_(lanes), module_(module), values_(values) {}

  /// All the instructions are arithmetic.
  void emit(std::span<ir::Inst* const> run);

 private:
  struct Body;

  bool keepsShape(const ir::Inst& inst, const Body& body);
  void findEdges(Body& body) const;
  void emitLoop(const Body& body);

  Lanes& l_;
  KernelModule& module_;
  Instructions& values_;
  /// Arrays with an element for each register, by the element's type. Every run uses the same ones.
  std::map<llvm::Type*, std::vector<llvm::AllocaInst*>> arrays_;
};

}  // namespace wavelane::cpu
