// Unrolls loops completely. It finds a loop's length by running what is constant in it until an exit is certain, so
// the counter may take any course. The copies go into a Block, which `simplify` then folds.
//
// Each copy keeps all the exits of the body, so only the last must be right: there the simulation has seen an arm that
// always leaves.
#include <optional>

#include "ir/evaluate.h"
#include "ir/fold.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

/// Enough for the steps of a reduction over a group. A longer loop with a barrier gains nothing.
constexpr uint32_t kMaxBarrierTrips = 11;
/// The copies, before they are folded, may be this many times the budget. So may all the loops of a kernel.
constexpr uint64_t kSlack = 4;

struct Shape {
  uint64_t size = 0;
  bool hasLoop = false;
  bool hasBarrier = false;
  bool changed = false;
  bool indexesArray = false;  ///< Unrolling it helps to make a private array's indices constant.
};

struct Course {
  uint32_t trips = 0;  ///< The complete ones.
  size_t exit = 0;     ///< Where the next one ends.
  uint64_t size = 0;   ///< Once folded.
};

class Simulation {
 public:
  Simulation(const Inst& loop, const std::vector<Shape>& shapes, const FloatControls& floats)
      : floats_(floats), loop_(loop), shapes_(shapes) {}

  std::optional<Course> run(uint64_t budget) {
    const Region& body = loop_.regions[0];
    Course course;
    if (body.back()->op != Op::Continue) return std::nullopt;
    assign(loop_.parameters, loop_.operands);
    for (;; ++course.trips) {
      bool decided = false;
      for (course.exit = 0; course.exit < body.size(); ++course.exit) {
        const Inst& inst = *body[course.exit];
        const Region* arm = takenArm(inst);
        if (arm != nullptr) {
          course.size += enter(inst, *arm);
        } else if (!fold(inst)) {
          course.size += shapes_[inst.id].size;
        }
        if (course.size > budget) return std::nullopt;
        if (arm != nullptr && alwaysLeaves(inst, *arm)) return course;
        decided |= arm != nullptr;
      }
      if (!decided || course.trips * (shapes_[loop_.id].size + 1) > budget * kSlack) return std::nullopt;
      assign(loop_.parameters, body.back()->operands);
    }
  }

 private:
  using Known = std::optional<uint64_t>;

  Known known(const Value* value) const {
    if (value->isConstant()) return value->bits;
    const auto found = known_.find(value);
    return found != known_.end() ? found->second : std::nullopt;
  }

  void assign(const Values& to, const Values& from) {
    std::vector<Known> passed;
    for (const Value* value : from) passed.push_back(known(value));
    for (size_t i = 0; i < to.size(); ++i) known_[to[i]] = passed[i];
  }

  const Region* takenArm(const Inst& inst) const {
    const Known condition = inst.op == Op::If ? known(inst.condition()) : std::nullopt;
    return condition ? &inst.regions[*condition != 0 ? 0 : 1] : nullptr;
  }

  /// Returns the arm's size.
  uint64_t enter(const Inst& branch, const Region& arm) {
    for (const Value* result : branch.results) known_.erase(result);
    if (breaks(arm.front(), branch)) assign(branch.results, arm.front()->operands);
    uint64_t size = 0;
    for (const Inst* inst : arm) size += shapes_[inst->id].size;
    return size;
  }

  static bool alwaysLeaves(const Inst& branch, const Region& arm) {
    bool fallsThrough = breaks(arm.back(), branch);
    if (!fallsThrough) walk(arm, [&](const Inst& inst) { fallsThrough |= breaks(&inst, branch); });
    return !fallsThrough;
  }

  /// Whether its result is known, so that no copy of it will be left.
  bool fold(const Inst& inst) {
    for (const Value* result : inst.results) known_.erase(result);
    if (!isArithmetic(inst.op)) return false;
    const Type type = inst.result()->type;
    std::array<uint64_t, 3> bits{};
    bool complete = true;
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      const Known operand = known(inst.operands[i]);
      const bool decisive = (inst.op == Op::And && operand == 0) || (inst.op == Op::Or && operand == allBits(type));
      if (decisive) {
        known_[inst.result()] = operand;
        return true;
      }
      complete &= operand.has_value();
      bits[i] = operand.value_or(0);
    }
    if (complete) known_[inst.result()] = ir::fold(floats_, inst.op, type, inst.operandType(), bits);
    return complete;
  }

  const FloatControls& floats_;
  const Inst& loop_;
  const std::vector<Shape>& shapes_;
  std::unordered_map<const Value*, Known> known_;
};

class Unroller {
 public:
  Unroller(Kernel& kernel, const Options& options)
      : kernel_(kernel),
        options_(options),
        shapes_(kernel.instCount()),
        allowance_(kSlack * std::max(options.eagerUnrollBudget, options.unrollBudget)) {}

  bool run() {
    findArrayLoops();
    uint64_t size = 0;
    walk(kernel_.body(), [&](const Inst& inst) { size += weight(kernel_, inst); });
    allowance_ -= std::min(allowance_, size);
    return visit(*kernel_.root).changed;
  }

 private:
  using Loops = std::vector<const Inst*>;

  /// Marks the loops whose counters index a private array that only counters and constants index.
  void findArrayLoops() {
    std::unordered_map<const Value*, Loops> counted;  // The values made of counters and constants, and whose counters.
    const auto sources = [&](std::span<Value* const> values) -> std::optional<Loops> {
      Loops loops;
      for (const Value* value : values) {
        if (value->isConstant()) continue;
        const auto found = counted.find(value);
        if (found == counted.end()) return std::nullopt;
        for (const Inst* loop : found->second) {
          if (std::ranges::find(loops, loop) == loops.end()) loops.push_back(loop);
        }
      }
      return loops;
    };
    std::vector<std::optional<Loops>> indexedBy(kernel_.variables.size(), Loops{});
    walk(kernel_.body(), [&](const Inst& inst) {
      for (size_t i = 0; inst.op == Op::Loop && i < inst.parameters.size(); ++i) {
        std::optional<Loops> loops = sources({&inst.operands[i], 1});
        if (!loops) continue;
        loops->push_back(&inst);
        counted[inst.parameters[i]] = std::move(*loops);
      }
      if (isArithmetic(inst.op)) {
        if (auto loops = sources(inst.operands)) counted[inst.result()] = *loops;
      } else if ((inst.op == Op::Load || inst.op == Op::Store) && indexedBy[inst.object]) {
        const auto loops = sources(inst.address());
        if (!loops || kernel_.variables[inst.object].space != Space::Private) {
          indexedBy[inst.object].reset();
          return;
        }
        indexedBy[inst.object]->insert(indexedBy[inst.object]->end(), loops->begin(), loops->end());
      }
    });
    for (const auto& loops : indexedBy) {
      for (const Inst* loop : loops.value_or(Loops{})) shapes_[loop->id].indexesArray = true;
    }
  }

  const Shape& visit(Inst& owner) {
    Shape& shape = shapes_[owner.id];
    shape.size = weight(kernel_, owner);
    shape.hasBarrier = owner.op == Op::Barrier;
    for (const Region& region : owner.regions) {
      for (Inst* inst : region) {
        const Shape& inner = visit(*inst);
        shape.size += inner.size;
        shape.hasLoop |= inner.hasLoop || inst->op == Op::Loop;
        shape.hasBarrier |= inner.hasBarrier;
        shape.changed |= inner.changed;
      }
    }
    // A loop around one that was just unrolled waits until its size is known again.
    if (owner.op == Op::Loop && !shape.changed && owner.hint != Hint::DontUnroll)
      shape.changed = tryUnroll(owner, shape);
    return shape;
  }

  bool tryUnroll(Inst& loop, const Shape& shape) {
    const bool wanted = loop.hint == Hint::Unroll || shape.indexesArray;
    const uint64_t budget = wanted || shape.hasBarrier ? options_.eagerUnrollBudget : options_.unrollBudget;
    const std::optional<Course> course = Simulation(loop, shapes_, kernel_.floats).run(budget);
    if (!course) return false;
    const bool grows = course->trips > 1;
    if (grows && !wanted && (shape.hasBarrier ? course->trips > kMaxBarrierTrips : shape.hasLoop)) return false;
    if (grows && course->size > allowance_) return false;
    if (grows) allowance_ -= course->size;
    unroll(loop, *course);
    return true;
  }

  void unroll(Inst& loop, const Course& course) {
    loop.set(Immediate::Bounded, 0);
    const Region body = std::exchange(loop.regions[0], {});
    const Values parameters = std::exchange(loop.parameters, {});
    Values current = std::exchange(loop.operands, {});
    Cloner cloner(kernel_);
    for (uint32_t trip = 0; trip <= course.trips; ++trip) {
      for (size_t i = 0; i < parameters.size(); ++i) cloner.map(parameters[i], current[i]);
      const size_t count = trip < course.trips ? body.size() - 1 : course.exit + 1;
      for (const Inst* inst : std::span(body).first(count)) loop.regions[0].push_back(cloner.clone(*inst));
      for (size_t i = 0; i < parameters.size(); ++i) current[i] = cloner(body.back()->operands[i]);
    }
    loop.regions[0].push_back(newUnreachable(kernel_, loop));
    loop.op = Op::Block;
    loop.hint = Hint::None;
  }

  Kernel& kernel_;
  const Options& options_;
  std::vector<Shape> shapes_;
  uint64_t allowance_;  ///< How much the kernel may still grow.
};

}  // namespace

bool unrollLoops(Kernel& kernel, const Options& options) { return Unroller(kernel, options).run(); }

}  // namespace wavelane::passes
