// SSA construction. Each component of each element is a slot. A slot becomes a result of a construct, or a parameter
// of a loop, only if it is stored inside and a load may see that store afterwards.
#include <unordered_map>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

constexpr uint64_t kFreePasses = 2048;
constexpr uint64_t kPassesPerUse = 8;

class Promoter {
 public:
  explicit Promoter(Kernel& kernel) : kernel_(kernel) {}

  bool run() {
    findCandidates();
    if (!plan() || (dropCostlyVariables() && !plan())) return false;
    for (uint32_t slot = 0; slot < slots_.size(); ++slot) current_.push_back(zero(slot));
    construct(*kernel_.root);
    return true;
  }

 private:
  /// Times count instructions in program order.
  struct Scope {
    Scope* parent = nullptr;
    uint32_t start = 0;
    uint32_t end = 0;
    uint32_t exits = 0;
    std::vector<uint32_t> carried;
  };
  struct Slot {
    Type type;
    uint32_t variable;
    uint32_t lastLoad = 0;
    Scope* lastLoop = nullptr;  ///< The last to end, of the loops whose earlier iterations a load may see.
    uint32_t definite = 0;      ///< The latest store that every path to here passes.
    uint32_t marked = 0;
  };
  struct Write {
    uint32_t slot;
    uint32_t time;
    Scope* scope;
  };

  bool promoted(const Inst& inst) const { return has(inst.op, kVariable) && promotable_[inst.object]; }
  Value* zero(uint32_t slot) const { return kernel_.constant(slots_[slot].type, 0); }

  static uint64_t key(const Inst& access, size_t offset) {
    return access.element()->bits << 32 | (access.component() + offset);
  }

  /// A function's accesses must be to its own locals: any other variable outlives a call, or is shared with a caller.
  void findCandidates() {
    for (const Variable& variable : kernel_.variables) promotable_.push_back(variable.space == Space::Private);
    for (Inst* top : kernel_.body()) {
      const std::optional<uint32_t> function = top->op == Op::Function ? std::optional(top->object) : std::nullopt;
      walk({top}, [&](const Inst& inst) {
        if (!has(inst.op, kVariable) || inst.op == Op::Declare) return;
        const bool isOwn = kernel_.variables[inst.object].localTo == function;
        if (!isOwn || inst.op == Op::Atomic || !inst.element()->isConstant()) promotable_[inst.object] = false;
        accesses_.push_back(&inst);
      });
    }
  }

  /// Whether there is anything to promote. Only what some load reads gets a slot.
  bool plan() {
    std::erase_if(accesses_, [&](const Inst* access) { return !promoted(*access); });
    if (accesses_.empty()) return false;
    slotsOf_.assign(kernel_.variables.size(), {});
    scopes_.assign(kernel_.instCount(), {});
    slots_.clear();
    writes_.clear();
    for (const Inst* access : accesses_) {
      const Variable& variable = kernel_.variables[access->object];
      if (access->element()->bits >= variable.count()) continue;
      for (size_t i = 0; i < access->results.size(); ++i) {
        if (slotsOf_[access->object].emplace(key(*access, i), slots_.size()).second)
          slots_.push_back({variable.type(), access->object});
      }
    }
    survey(*kernel_.root, nullptr);
    markCarried();
    return true;
  }

  /// Each exit of a construct passes every slot that it carries, so many of both would make the kernel grow as their
  /// product. In such a construct, the variables that are passed far more often than they are used stay in memory.
  bool dropCostlyVariables() {
    std::vector<uint64_t> passes(kernel_.variables.size());
    for (const Scope& scope : scopes_) {
      if (scope.exits * scope.carried.size() <= kFreePasses) continue;
      for (uint32_t slot : scope.carried) passes[slots_[slot].variable] += scope.exits;
    }
    std::vector<uint64_t> uses(passes.size());
    for (const Inst* access : accesses_) uses[access->object] += access->payload().size();
    bool dropped = false;
    for (size_t i = 0; i < passes.size(); ++i) {
      if (passes[i] <= kPassesPerUse * uses[i]) continue;
      promotable_[i] = false;
      dropped = true;
    }
    return dropped;
  }

  /// Calls `visit(slot, i)` for the access's i-th component.
  template <class Visitor>
  void forSlots(const Inst& inst, Visitor&& visit) const {
    const auto& slots = slotsOf_[inst.object];
    if (inst.op == Op::Declare) {
      for (const auto& [where, slot] : slots) visit(slot, 0);
      return;
    }
    for (size_t i = 0; i < inst.payload().size(); ++i) {
      if (const auto found = slots.find(key(inst, i)); found != slots.end()) visit(found->second, i);
    }
  }

  void survey(const Inst& owner, Scope* parent) {
    Scope& scope = scopes_[owner.id] = {parent, time_};
    if (owner.op == Op::Loop) loops_.push_back(&scope);
    for (const Region& region : owner.regions) {
      std::vector<std::pair<uint32_t, uint32_t>> undo;
      for (const Inst* inst : region) {
        ++time_;
        if (!inst->regions.empty()) survey(*inst, &scope);
        if (inst->op == Op::Break) ++scopes_[inst->target->id].exits;
        if (!promoted(*inst)) continue;
        forSlots(*inst, [&](uint32_t slot, size_t) {
          if (inst->op == Op::Load) return noteLoad(slots_[slot]);
          undo.emplace_back(slot, std::exchange(slots_[slot].definite, time_));
          writes_.push_back({slot, time_, &scope});
        });
      }
      for (; !undo.empty(); undo.pop_back()) slots_[undo.back().first].definite = undo.back().second;
    }
    if (owner.op == Op::Loop) loops_.pop_back();
    scope.end = ++time_;
  }

  void noteLoad(Slot& slot) const {
    slot.lastLoad = time_;
    const auto loop = std::ranges::upper_bound(loops_, slot.definite, {}, &Scope::start);
    if (loop == loops_.end()) return;
    const bool insideLast =
        slot.lastLoop != nullptr && slot.lastLoop->end == 0 && slot.lastLoop->start < (*loop)->start;
    if (!insideLast) slot.lastLoop = *loop;
  }

  void markCarried() {
    for (const Write& write : writes_) {
      Slot& slot = slots_[write.slot];
      const uint32_t liveUntil = std::max(slot.lastLoad, slot.lastLoop != nullptr ? slot.lastLoop->end : 0);
      // A scope that began before the slot's previous write has been dealt with.
      for (Scope* scope = write.scope; scope->end <= liveUntil && scope->start > slot.marked; scope = scope->parent) {
        scope->carried.push_back(write.slot);
      }
      slot.marked = write.time;
    }
  }

  void assign(uint32_t slot, Value* value) { trail_.emplace_back(slot, std::exchange(current_[slot], value)); }

  void define(Values& values, Inst& owner) {
    for (uint32_t slot : scopes_[owner.id].carried) {
      values.push_back(kernel_.newValue(slots_[slot].type, &owner));
      assign(slot, values.back());
    }
  }

  void passCarried(Inst& inst, const Inst& target) const {
    for (uint32_t slot : scopes_[target.id].carried) inst.operands.push_back(current_[slot]);
  }

  void construct(Inst& owner) {
    if (owner.op == Op::Loop) passCarried(owner, owner);
    for (Region& region : owner.regions) {
      const size_t mark = trail_.size();
      if (owner.op == Op::Loop) define(owner.parameters, owner);
      std::erase_if(region, [&](Inst* inst) { return rewrite(*inst); });
      for (; trail_.size() > mark; trail_.pop_back()) current_[trail_.back().first] = trail_.back().second;
    }
    define(owner.results, owner);
  }

  /// Whether the instruction goes.
  bool rewrite(Inst& inst) {
    substitution_.apply(inst);
    if (has(inst.op, kConstruct)) construct(inst);
    if (has(inst.op, kTerminator)) passCarried(inst, *inst.target);
    if (!promoted(inst)) return false;
    for (const Value* result : inst.results) substitution_.set(result, kernel_.constant(result->type, 0));
    forSlots(inst, [&](uint32_t slot, size_t i) {
      if (inst.op == Op::Load) return substitution_.set(inst.results[i], current_[slot]);
      assign(slot, inst.op == Op::Store ? inst.data()[i] : zero(slot));
    });
    return true;
  }

  Kernel& kernel_;
  std::vector<bool> promotable_;
  std::vector<const Inst*> accesses_;
  std::vector<std::unordered_map<uint64_t, uint32_t>> slotsOf_;
  std::vector<Slot> slots_;
  std::vector<Scope> scopes_;
  std::vector<Scope*> loops_;
  std::vector<Write> writes_;
  uint32_t time_ = 0;
  Values current_;
  std::vector<std::pair<uint32_t, Value*>> trail_;
  Substitution substitution_;
};

}  // namespace

bool promoteVariables(Kernel& kernel) { return Promoter(kernel).run(); }

}  // namespace wavelane::passes
