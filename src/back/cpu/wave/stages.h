// The plan for splitting a kernel at its barriers.
//
// Control flow that holds a barrier runs once for the whole pack, and so do uniform values. What lies between is a
// stage, which becomes a loop over steps. A varying value that outlives its stage is recomputed if it follows from
// thread ids, and is otherwise kept in a slot: an array with an element for each step.
//
// A thread that leaves such a construct while others stay is parked: it sits out the stages until that construct ends.
// So a barrier in divergent flow waits for the threads that are still there.
//
// This is safe because it picks one of the orders that a GPU might: between two barriers, the steps run one after
// another. No step may wait for a later one, so a kernel with a polling loop is not split. A uniform load runs ahead of
// its stage only if nothing before it in that stage writes its memory, or could make another thread's write visible.
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "analysis/uniformity.h"
#include "back/cpu/dispatch/layout.h"

namespace wavelane::cpu {

class Stages {
 public:
  static constexpr uint32_t kNoSlot = UINT32_MAX;

  /// Rewrites each divergent If that holds a barrier as Blocks, so that only a Break can park a thread.
  Stages(ir::Kernel& kernel, const Layout& layout);

  const analysis::Uniformity& uniformity() const { return uniformity_; }
  /// These ask about the instructions directly inside the root, or inside a construct that runs for the pack.
  bool runsForPack(const ir::Inst& inst) const;
  bool mayHaveParkedThreads(const ir::Inst& inst) const { return guarded_.contains(&inst); }
  bool parksThreads() const { return !guarded_.empty(); }

  bool isRecomputed(const ir::Value* value) const { return recomputeCost_[value->id] != 0; }
  /// Values that are copied to one another share a slot where their lives do not overlap.
  uint32_t slotOf(const ir::Value* value) const;
  /// The private variable is used by several stages, so each step needs its own.
  bool outlivesStage(uint32_t variable) const { return variableStage_[variable] == kSeveral; }

 private:
  static constexpr uint32_t kSeveral = UINT32_MAX;
  /// From just after `first`, up to `last`. Positions count the instructions that are asked about.
  struct Life {
    uint32_t first = 0;
    uint32_t last = 0;
    uint32_t stage = 0;
    size_t loopDepth = 0;
    bool kept = false;
  };
  struct OpenLoop {
    std::vector<const ir::Value*> usedInside;
  };

  static analysis::Uniformity analyse(ir::Kernel& kernel, const Layout& layout);
  void planRegion(const ir::Region& region);
  void planConstruct(const ir::Inst& construct);
  void planItem(ir::Inst& item);
  void define(const ir::Value* value, bool kept);
  void use(const ir::Value* value);
  void noteCopies(const ir::Values& from, const ir::Values& to);
  void findGuards(const ir::Region& region, std::unordered_set<const ir::Inst*>& parkedFor);
  void shareSlots();

  const ir::Kernel& kernel_;
  analysis::Uniformity uniformity_;
  std::vector<uint32_t> recomputeCost_;
  std::vector<uint32_t> variableStage_;
  std::unordered_map<const ir::Value*, Life> lives_;
  std::unordered_map<const ir::Value*, uint32_t> slots_;
  std::unordered_set<const ir::Inst*> guarded_;
  std::unordered_set<const ir::Inst*> packConstructs_;
  std::vector<std::pair<const ir::Value*, const ir::Value*>> copies_;
  std::vector<OpenLoop> loops_;
  uint32_t position_ = 0;
  uint32_t stage_ = 1;
};

}  // namespace wavelane::cpu
