#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/ir.h"

namespace wavelane::cpu {

/// The accesses to variables and resources that an instruction makes: itself, or those in all that a Call reaches.
std::vector<const ir::Inst*> accessesOf(const ir::Inst& inst);

/// A backward slice of one loop: what inside it some roots depend on, through operands, through control flow, and
/// through memory that the loop writes.
class LoopSlice {
 public:
  enum class Roots : uint8_t { Exits, ExitsAndWrites };

  LoopSlice(const ir::Inst& loop, Roots roots);

  bool has(const ir::Inst& inst) const { return insts_.contains(&inst); }
  bool has(const ir::Value* value) const { return values_.contains(value); }

 private:
  void survey(const ir::Inst& owner, Roots roots);
  void add(const ir::Inst* inst);
  void add(const ir::Value* value);
  void addNeedsOf(const ir::Inst& inst);
  void addSourcesOf(const ir::Value& value);

  std::unordered_map<const ir::Inst*, const ir::Inst*> parents_;  ///< Null for the loop itself.
  std::unordered_map<const ir::Inst*, std::vector<const ir::Inst*>> breaks_;
  std::unordered_map<uint64_t, std::vector<const ir::Inst*>> writes_;
  std::unordered_set<const ir::Inst*> insts_;
  std::unordered_set<const ir::Value*> values_;
  std::vector<const ir::Inst*> pendingInsts_;
  std::vector<const ir::Value*> pendingValues_;
};

}  // namespace wavelane::cpu
