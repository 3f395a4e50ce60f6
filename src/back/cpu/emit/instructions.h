#pragma once

#include "back/cpu/emit/arithmetic.h"
#include "back/cpu/emit/byte_products.h"
#include "back/cpu/emit/kernel_module.h"
#include "back/cpu/emit/memory/resources.h"

namespace wavelane::cpu {

/// Emits every instruction of one function that is not control flow.
class Instructions {
 public:
  Instructions(Lanes& lanes, KernelModule& module);

  /// `masks` has the active lanes of each register.
  void emit(const ir::Inst& inst, const Vals& masks);

  const Terms& operator[](const ir::Value* value);
  void define(const ir::Value* value, Terms terms) { module_.terms[value->id] = std::move(terms); }
  /// How many Terms stand for the value.
  unsigned partsOf(const ir::Value* value) const { return form_.uniformity.varies(value) ? l_.layout.parts() : 1; }
  llvm::Type* registerType(const ir::Value* value) const;
  Operation operationOf(const ir::Inst& arithmetic) const;

 private:
  Operands operandsOf(const ir::Inst& inst, unsigned part);
  Variables::Access accessOf(const ir::Inst& inst, unsigned component, unsigned part, Val mask);
  Site siteOf(const ir::Inst& inst, unsigned part);
  analysis::Range offsetRangeOf(const ir::Inst& inst) const;
  void defineFromWord(const ir::Value* result, Val word);
  Val launchValue(const ir::Inst& inst);
  void fence(const ir::Inst& inst);
  Route load(const ir::Inst& inst, const Vals& masks);
  Route store(const ir::Inst& inst, const Vals& masks);
  llvm::SmallVector<Site, 4> sitesOf(const Bundle& bundle, unsigned part, Val mask);
  Route bundled(const Bundle& bundle, const Vals& masks);
  bool extendDotSum(const ir::Inst& inst);
  Route atomic(const ir::Inst& inst, const Vals& masks);

  Lanes& l_;
  KernelModule& module_;
  const WaveForm& form_;
  const analysis::Ranges& ranges_;
  Variables variables_;
  Resources resources_;
  /// For each register, of the values that are sums of dot products.
  std::unordered_map<const ir::Value*, llvm::SmallVector<DotSum, 4>> dotSums_;
  /// The masks under which each Increment gave out consecutive numbers.
  std::unordered_map<const ir::Value*, Vals> counted_;
};

}  // namespace wavelane::cpu
