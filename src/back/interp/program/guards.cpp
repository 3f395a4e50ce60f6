// Finds guards: loads that only decide whether an idempotent write to their own element is needed.
//
// A guard may see its element before or after another thread's write. That is harmless in two cases.
//
// - The other write is the very one that it guards, as in `if (!seen[i]) seen[i] = true`. Once any thread has made that
//   write, it does not matter whether this one does.
// - The guard tests the element against its atomic's own operand, as in `if (x > most[0]) InterlockedMax(most[0], x)`,
//   and the other write is an atomic of the same kind. Those move the element only one way, so a write that was
//   needless stays so.
//
// Either way the load must have no other effect, but those that an atomic's own result decides again.
#include <algorithm>
#include <optional>
#include <unordered_set>

#include "back/interp/program/accesses.h"
#include "back/interp/program/idioms.h"

namespace wavelane::interp {
namespace {

using ir::Combine;
using ir::Inst;
using ir::Op;
using Node = Dependences::Node;

/// How many of the writes after a load are compared with it.
constexpr ptrdiff_t kMaxGuardedWrites = 8;

/// The operand of `value` if it comes from that unary operation, and otherwise the value itself.
const ir::Value* without(Op op, const ir::Value* value, const SoleStores& stores) {
  const ir::Value* original = stores.originalOf(value);
  return ir::isFrom(original, op) ? stores.originalOf(original->def->a()) : original;
}

/// Compares values by their expressions, as the IR of `a[i] = a[i]` works out each `i` anew.
class Comparison {
 public:
  explicit Comparison(const SoleStores& stores) : stores_(stores) {}

  bool isSameElement(const Inst& a, const Inst& b) {
    size_t count = std::min(addressOperands(a.op), addressOperands(b.op));
    // Constant offsets only choose members of the element.
    if (a.op == Op::BufferLoad && a.offset()->isConstant() && b.offset()->isConstant()) --count;
    return areSame(std::span(a.operands).first(count), std::span(b.operands).first(count));
  }

  /// Whether they are surely equal, wherever in the kernel each is worked out.
  bool haveSameData(const Inst& a, const Inst& b) {
    variablesMayChange_ = true;
    return areSame(a.data(), b.data());
  }

  bool haveSameBits(const ir::Value* a, const ir::Value* b) {
    return areSame(without(Op::Bitcast, a, stores_), without(Op::Bitcast, b, stores_));
  }

 private:
  bool areSame(std::span<ir::Value* const> a, std::span<ir::Value* const> b) {
    return std::ranges::equal(a, b, [&](const ir::Value* x, const ir::Value* y) { return areSame(x, y); });
  }

  bool areSame(const ir::Value* a, const ir::Value* b) {
    if (a == b) return true;
    if (budget_ == 0) return false;
    --budget_;
    if (const ir::Value* stored = stores_.storedValue(a)) return areSame(stored, b);
    if (const ir::Value* stored = stores_.storedValue(b)) return areSame(a, stored);
    if (a->isConstant() || b->isConstant()) return false;
    const Inst& x = *a->def;
    const Inst& y = *b->def;
    if (variablesMayChange_ && x.op == Op::Load) return false;
    return x.op == y.op && !has(x.op, ir::kConstruct | ir::kWrites) && x.object == y.object && areSamePart(a, b) &&
           areSame(x.operands, y.operands);
  }

  /// For results of one operation.
  static bool areSamePart(const ir::Value* a, const ir::Value* b) {
    if (immediateOf(a->def->op) == ir::Immediate::Component) return componentOf(a) == componentOf(b);
    const auto indexOf = [](const ir::Value* result) {
      return std::ranges::find(result->def->results, result) - result->def->results.begin();
    };
    return a->def->immediate == b->def->immediate && indexOf(a) == indexOf(b);
  }

  const SoleStores& stores_;
  bool variablesMayChange_ = false;
  /// Shared operands would make the comparison take exponential time.
  uint32_t budget_ = 256;
};

/// A store acts as an exchange.
Combine combineOf(const Inst& write) { return has(write.op, ir::kAtomic) ? write.combine : Combine::Exchange; }

/// Fills in Access::idempotence.
void classifyWrites(const KernelFacts& facts, ObjectAccesses accesses, Sharing& sharing) {
  const auto varies = [&](const ir::Value* value) { return facts.varying[Dependences::of(value)]; };
  std::vector<const Inst*> distinct;
  for (const Inst* write : accesses) {
    const Combine combine = combineOf(*write);
    if (isPlainLoad(*write) || combine == Combine::Add || combine == Combine::Mul || combine == Combine::Xor) continue;
    WriteClasses& classes = sharing.accesses[write->id].idempotence;
    if (combine != Combine::Exchange) classes.atomics = 1U << static_cast<unsigned>(combine);
    if (std::ranges::any_of(write->data(), varies)) continue;
    const auto recent = std::span(distinct).last(std::min<size_t>(distinct.size(), kMaxGuardedWrites));
    const auto equal = std::ranges::find_if(recent, [&](const Inst* other) {
      return combineOf(*other) == combine && Comparison(facts.soleStores).haveSameData(*other, *write);
    });
    classes.uniform = equal != recent.end() ? *equal : write;
    if (classes.uniform == write) distinct.push_back(write);
  }
}

struct GuardedWrites {
  std::vector<const Inst*> loads;
  std::unordered_set<const Inst*> writes;
};

/// The loads that may decide whether an idempotent write to the same element follows, and those writes.
GuardedWrites pairLoadsWithWrites(const Dependences& graph, const KernelFacts& facts, ObjectAccesses accesses,
                                  const Sharing& sharing) {
  std::vector<const Inst*> writes;
  std::vector<Node> runs;
  for (const Inst* inst : accesses) {
    if (sharing.accesses[inst->id].idempotence.empty()) continue;
    writes.push_back(inst);
    runs.push_back(graph.runs(*inst));
  }
  if (writes.empty()) return {};
  const Dependences::Nodes deciding = graph.sourcesOf(std::move(runs), Dependences::kWithinThread);
  const auto positionOf = [&](const Inst* inst) { return sharing.accesses[inst->id].position; };
  GuardedWrites found;
  for (const Inst* load : accesses) {
    if (!isPlainLoad(*load) || !hasResultIn(deciding, *load)) continue;
    const auto next = std::ranges::upper_bound(writes, positionOf(load), {}, positionOf);
    bool paired = false;
    for (const Inst* write : std::span(next, next + std::min(writes.end() - next, kMaxGuardedWrites))) {
      if (!Comparison(facts.soleStores).isSameElement(*load, *write)) continue;
      found.writes.insert(write);
      paired = true;
    }
    if (paired) found.loads.push_back(load);
  }
  return found;
}

/// Works out which writes by other threads cannot make a load skip a write that matters.
struct GuardJudge {
  const Dependences& graph;
  const SoleStores& stores;
  const Sharing& sharing;
  const std::unordered_set<const Inst*>& guarded;
  const Dependences::Nodes& decidedAgain;

  WriteClasses toleratedBy(const Inst& load) const {
    WriteClasses tolerated;
    for (const ir::Value* loaded : load.results) {
      const std::optional<WriteClasses> classes = toleratedBy(loaded);
      if (!classes) return {};
      if (classes->empty()) continue;
      if (tolerated.uniform != nullptr && tolerated.uniform != classes->uniform) return {};
      tolerated.atomics |= classes->atomics;
      tolerated.uniform = classes->uniform;
    }
    return tolerated;
  }

  /// Empty if the component decides no write, and nothing if it is no guard.
  std::optional<WriteClasses> toleratedBy(const ir::Value* loaded) const {
    const Dependences::Nodes decided = graph.dependentsOf({Dependences::of(loaded)}, Dependences::kWithinThread);
    const Dependences::Nodes computed = graph.dependentsOf({Dependences::of(loaded)}, Dependences::kData);
    const auto isComputed = [&](const ir::Value* value) { return computed[Dependences::of(value)]; };
    std::optional<WriteClasses> agreed;
    for (const Inst* write : guarded) {
      const bool swaps = combineOf(*write) == Combine::CompareExchange;
      if (!swaps && std::ranges::any_of(write->operands, isComputed)) return std::nullopt;
      if (!decided[graph.runs(*write)]) continue;
      if (!Comparison(stores).isSameElement(*loaded->def, *write)) {
        if (decidedAgain[graph.runs(*write)]) continue;
        return std::nullopt;
      }
      WriteClasses classes = sharing.accesses[write->id].idempotence;
      if (classes.atomics != 0 && (swaps || isTestedAgainst(loaded, *write, computed))) {
        classes.uniform = nullptr;
      } else {
        classes.atomics = 0;
      }
      if (classes.empty() || agreed.value_or(classes) != classes) return std::nullopt;
      agreed = classes;
    }
    return agreed.value_or(WriteClasses{});
  }

  /// Whether all that is done with the loaded value is to test it against the atomic's operand.
  bool isTestedAgainst(const ir::Value* loaded, const Inst& atomic, const Dependences::Nodes& computed) const {
    return std::ranges::all_of(graph.usersOf(loaded), [&](const Inst* user) {
      if (user == nullptr || user->operands.size() != 2) return false;
      // The second use in `(flags | bit) != flags` brings in nothing new.
      return std::ranges::all_of(user->operands, [&](const ir::Value* other) {
        return computed[Dependences::of(other)] || isTest(user->op, other, atomic);
      });
    });
  }

  bool isTest(Op op, const ir::Value* other, const Inst& atomic) const {
    const ir::Value* operand = atomic.data()[0];
    if (atomic.combine != Combine::Or && atomic.combine != Combine::And) {
      const bool compares = ir::isOneOf(op, {Op::IEq, Op::INe, Op::SLt, Op::SLe, Op::ULt, Op::ULe, Op::FLt, Op::FLe,
                                             Op::SMin, Op::SMax, Op::UMin, Op::UMax});
      return compares && Comparison(stores).haveSameBits(other, operand);
    }
    const ir::Value* bits = without(Op::Not, operand, stores);
    if (op == Op::LShr || op == Op::AShr)
      return ir::isFrom(bits, Op::Shl) && Comparison(stores).haveSameBits(other, bits->def->b());
    return ir::isOneOf(op, {Op::And, Op::Or, Op::IEq, Op::INe}) &&
           Comparison(stores).haveSameBits(without(Op::Not, other, stores), bits);
  }
};

}  // namespace

void findGuards(const Dependences& graph, const KernelFacts& facts, ObjectAccesses accesses, Sharing& sharing) {
  classifyWrites(facts, accesses, sharing);
  const auto [loads, guarded] = pairLoadsWithWrites(graph, facts, accesses, sharing);
  if (loads.empty()) return;
  std::vector<Node> results;
  for (const Inst* write : guarded) {
    if (!write->results.empty()) results.push_back(Dependences::of(write->result()));
  }
  const Dependences::Nodes decidedAgain = graph.dependentsOf(results, Dependences::kWithinThread);
  std::vector<Node> operands;
  std::vector<Node> conditions;
  for (const Inst* effect : facts.effects) {
    if (guarded.contains(effect)) continue;
    for (const ir::Value* operand : effect->operands) operands.push_back(Dependences::of(operand));
    if (decidedAgain[graph.runs(*effect)]) continue;
    conditions.push_back(graph.runs(*effect));
    for (const ir::Value* operand : effect->operands) conditions.push_back(Dependences::of(operand));
  }
  const Dependences::Nodes stored = graph.sourcesOf(std::move(operands), Dependences::kData, results);
  const Dependences::Nodes deciding = graph.sourcesOf(std::move(conditions), Dependences::kWithinThread, results);
  const GuardJudge judge{graph, facts.soleStores, sharing, guarded, decidedAgain};
  for (const Inst* load : loads) {
    if (hasResultIn(stored, *load) || hasResultIn(deciding, *load)) continue;
    sharing.accesses[load->id].toleratedWrites = judge.toleratedBy(*load);
  }
}

}  // namespace wavelane::interp
