#pragma once

#include <map>
#include <vector>

#include "ir/evaluate.h"
#include "ir/ir.h"

namespace wavelane::ir {

/// The plainest way to run a kernel: one thread, with every resource a view of one array of words.
class OneThread {
 public:
  OneThread(const Kernel& kernel, std::vector<uint32_t> words, uint32_t id = 0)
      : memory(std::move(words)), kernel_(kernel), id_(id), values_(kernel.valueCount()) {
    construct(*kernel.root);
  }

  std::vector<uint32_t> memory;

 private:
  std::vector<uint64_t> read(const Values& values) const {
    std::vector<uint64_t> bits;
    for (const Value* value : values) bits.push_back(value->isConstant() ? value->bits : values_[value->id]);
    return bits;
  }
  void write(const Values& values, const std::vector<uint64_t>& bits) {
    for (size_t i = 0; i < values.size(); ++i) values_[values[i]->id] = bits[i];
  }

  /// Returns the Break that is leaving a construct further out, if any.
  const Inst* construct(const Inst& owner) {
    const bool otherwise = owner.op == Op::If && read(owner.operands)[0] == 0;
    for (const Inst* exit = &owner;;) {
      write(owner.parameters, read(exit->operands));
      for (const Inst* inst : owner.regions[otherwise ? 1 : 0]) {
        exit = has(inst->op, kTerminator) ? inst : has(inst->op, kConstruct) ? construct(*inst) : execute(*inst);
        if (exit != nullptr) break;
      }
      if (exit->op == Op::Continue) continue;
      if (exit->target != &owner) return exit;
      write(owner.results, read(exit->operands));
      return nullptr;
    }
  }

  const Inst* execute(const Inst& inst) {
    const std::vector<uint64_t> in = read(inst.operands);
    if (isArithmetic(inst.op))
      write(inst.results, {evaluate(inst.op, inst.result()->type, inst.operands.back()->type, in)});
    if (inst.op == Op::LocalIndex) write(inst.results, {id_});
    if (inst.op == Op::BufferLoad) write(inst.results, {in[1] < memory.size() ? memory[in[1]] : 0});
    if (inst.op == Op::BufferStore && in[1] < memory.size()) memory[in[1]] = static_cast<uint32_t>(in[3]);
    if (inst.op == Op::Load || inst.op == Op::Store) access(inst, in);
    return nullptr;
  }

  void access(const Inst& inst, const std::vector<uint64_t>& in) {
    const Variable& variable = kernel_.variables[inst.object];
    std::vector<uint64_t>& cells = variables_.try_emplace(inst.object, variable.contents).first->second;
    cells.resize(size_t{variable.count()} * variable.components);
    if (in[0] >= variable.count()) return write(inst.results, {0, 0, 0, 0});
    const auto first = cells.begin() + static_cast<ptrdiff_t>(in[0] * variable.components + inst.immediate);
    write(inst.results, {first, cells.end()});
    std::copy(in.begin() + 1, in.end(), first);
  }

  const Kernel& kernel_;
  uint32_t id_;
  std::vector<uint64_t> values_;
  std::map<uint32_t, std::vector<uint64_t>> variables_;
};

}  // namespace wavelane::ir
