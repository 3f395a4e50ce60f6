// Arithmetic has no effects, and each lane's result depends on that lane alone. So the registers may go through a run
// one after another, and what does not depend on the loop's body may come before it.
//
// The body's inputs and outputs pass through arrays on the stack. A run is rolled only where those are few beside its
// length.
#include "back/cpu/emit/rolled_runs.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

#include "back/cpu/emit/arithmetic.h"

namespace wavelane::cpu {
namespace {

constexpr size_t kShortestRun = 16;
/// Of a load or a store, in compile time, against an arithmetic instruction.
constexpr size_t kCostOfAnAccess = 4;

}  // namespace

struct RolledRuns::Body {
  std::vector<const ir::Inst*> insts;
  llvm::DenseSet<const ir::Value*> results;
  llvm::SetVector<const ir::Value*> inputs;  ///< Those that vary.
  std::vector<const ir::Value*> outputs;

  bool pays(unsigned parts) const {
    const size_t saved = (parts - 1) * insts.size();
    const size_t accesses = (parts + 1) * (inputs.size() + outputs.size());
    return insts.size() >= kShortestRun && saved >= kCostOfAnAccess * accesses;
  }
};

/// An integer that is a scalar plus a known vector would lose that shape in the loop, and an address needs it.
bool RolledRuns::keepsShape(const ir::Inst& inst, const Body& body) {
  const auto isShaped = [&](const ir::Value* value) {
    return value->type == ir::Type::I32 && !body.results.contains(value) && l_.patternOf(values_[value][0]);
  };
  return inst.result()->type == ir::Type::I32 && std::ranges::all_of(inst.operands, isShaped);
}

void RolledRuns::findEdges(Body& body) const {
  llvm::DenseMap<const ir::Value*, uint32_t> usesInside;
  for (const ir::Inst* inst : body.insts) {
    for (const ir::Value* operand : inst->operands) {
      ++usesInside[operand];
      if (!body.results.contains(operand) && module_.form.uniformity.varies(operand)) body.inputs.insert(operand);
    }
  }
  for (const ir::Inst* inst : body.insts) {
    if (module_.uses[inst->result()->id] > usesInside.lookup(inst->result())) body.outputs.push_back(inst->result());
  }
}

void RolledRuns::emit(std::span<ir::Inst* const> run) {
  Body body;
  for (const ir::Inst* inst : run) {
    if (run.size() < kShortestRun || !module_.form.uniformity.varies(inst->result()) || keepsShape(*inst, body)) {
      values_.emit(*inst, {});
      continue;
    }
    body.insts.push_back(inst);
    body.results.insert(inst->result());
  }
  findEdges(body);
  if (body.pays(l_.layout.parts())) return emitLoop(body);
  for (const ir::Inst* inst : body.insts) values_.emit(*inst, {});
}

void RolledRuns::emitLoop(const Body& body) {
  const unsigned parts = l_.layout.parts();
  std::map<llvm::Type*, size_t> taken;
  llvm::DenseMap<const ir::Value*, llvm::AllocaInst*> arrayOf;
  const auto elementOf = [&](const ir::Value* value, Val index) {
    llvm::Type* type = values_.registerType(value);
    llvm::AllocaInst*& array = arrayOf[value];
    if (array == nullptr) {
      std::vector<llvm::AllocaInst*>& pool = arrays_[type];
      if (taken[type] == pool.size()) pool.push_back(l_.newSlot(llvm::ArrayType::get(type, parts)));
      array = pool[taken[type]++];
    }
    return l_.CreateInBoundsGEP(type, array, index);
  };
  const auto load = [&](const ir::Value* value, Val index) {
    return l_.term(l_.CreateLoad(values_.registerType(value), elementOf(value, index)));
  };
  const auto store = [&](const ir::Value* value, Val index, const Term& term) {
    Val vector = l_.vectorOf(term);
    l_.CreateStore(vector, elementOf(value, index));
  };

  for (const ir::Value* input : body.inputs) {
    for (unsigned p = 0; p < parts; ++p) store(input, l_.getInt64(p), part(values_[input], p));
  }
  llvm::BasicBlock* before = l_.GetInsertBlock();
  llvm::BasicBlock* head = l_.newBlock("run");
  l_.CreateBr(head);
  l_.SetInsertPoint(head);
  llvm::PHINode* index = l_.CreatePHI(l_.getInt64Ty(), 2);
  index->addIncoming(l_.getInt64(0), before);

  llvm::DenseMap<const ir::Value*, Term> terms;
  const auto termOf = [&](const ir::Value* value) {
    if (!module_.form.uniformity.varies(value)) return values_[value][0];
    if (!terms.contains(value)) terms[value] = load(value, index);
    return terms[value];
  };
  for (const ir::Inst* inst : body.insts) {
    llvm::SmallVector<Term, 3> operands;
    for (const ir::Value* operand : inst->operands) operands.push_back(termOf(operand));
    terms[inst->result()] = emitArithmetic(l_, values_.operationOf(*inst), operands);
  }
  for (const ir::Value* output : body.outputs) store(output, index, terms[output]);

  Val next = l_.CreateAdd(index, l_.getInt64(1));
  index->addIncoming(next, l_.GetInsertBlock());
  llvm::BasicBlock* after = l_.newBlock();
  l_.CreateCondBr(l_.CreateICmpULT(next, l_.getInt64(parts)), head, after);
  l_.SetInsertPoint(after);
  for (const ir::Value* output : body.outputs) {
    Terms registers;
    for (unsigned p = 0; p < parts; ++p) registers.push_back(load(output, l_.getInt64(p)));
    values_.define(output, std::move(registers));
  }
}

}  // namespace wavelane::cpu
