// A call becomes a Block that holds a copy of the function's region, so a return is still a Break of its construct.
//
// It works from the top down: an inlined copy's own calls are replaced as it is made. So a function is copied only
// where it ends up, and a chain of calls costs no more than the code that it leaves.
//
// Each copy gets its own copies of the function's locals, or else an index that varies in one would keep the variable
// in memory for all. A local that a staying function also uses must remain one variable. That is safe as there is no
// recursion, so no two calls of a function are ever under way in one thread.
#include "passes/inline_calls.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "passes/rewrite.h"
#include "support/refuse.h"

namespace wavelane::passes {
namespace {

using namespace ir;

// A call hides its arguments' values and shapes from the optimiser, and spills the caller's registers. So a function
// stays only if it is heavy enough to dwarf that, and its copies would take long to compile. Both count as `weight`.
constexpr double kLeastStayingWeight = 150;
constexpr double kLeastSavedWeight = 4000;

constexpr double kMaxOperations = 1 << 19;
constexpr size_t kMaxDepth = 1024;
/// SPIR-V's limit.
constexpr size_t kMaxParameters = 255;

/// Counts are doubles, as nested calls multiply them without bound.
struct Plan {
  double copies = 0;  ///< The calls of it that there will be, once its callers are inlined or not.
  double weight = 0;  ///< With all its callees inlined.
  size_t depth = 0;   ///< Of its constructs, likewise.
  bool callable = true;
  bool stays = false;
};

template <class Visitor>
void walkCode(const Inst& owner, Visitor&& visit) {
  for (Inst* inst : owner.regions[0]) {
    if (inst->op != Op::Function) walk({inst}, visit);
  }
}

class Planner {
 public:
  Planner(const Kernel& kernel, const Callable& callable) : kernel_(kernel), callable_(callable) {}

  std::unordered_map<const Inst*, Plan> run() {
    for (const Inst* function : kernel_.functions()) measure(*function);
    if (depthOf(*kernel_.root) > kMaxDepth)
      refuse("the calls, branches and loops of '{}' nest more than {} deep", kernel_.entry.name, kMaxDepth);
    count(*kernel_.root, 1);
    for (const Inst* function : kernel_.functions() | std::views::reverse) {
      Plan& plan = plans_[function];
      plan.stays =
          plan.callable && plan.weight >= kLeastStayingWeight && plan.weight * (plan.copies - 1) >= kLeastSavedWeight;
      count(*function, plan.stays ? 1 : plan.copies);
    }
    if (operations_ > kMaxOperations) {
      refuse("'{}' has more than {} operations once its calls are inlined", kernel_.entry.name,
             static_cast<size_t>(kMaxOperations));
    }
    return std::move(plans_);
  }

 private:
  void measure(const Inst& function) {
    Plan plan = {.depth = depthOf(function),
                 .callable = callable_ != nullptr && function.parameters.size() <= kMaxParameters};
    walkCode(function, [&](const Inst& inst) {
      if (inst.op == Op::Call) {
        plan.weight += plans_[inst.target].weight;
        plan.callable &= plans_[inst.target].callable;
        return;
      }
      // Most of these will become values.
      const bool isPrivate = has(inst.op, kVariable) && kernel_.variables[inst.object].space == Space::Private;
      plan.weight += isPrivate ? 0 : weight(kernel_, inst);
      plan.callable = plan.callable && callable_(inst);
    });
    plans_[&function] = plan;
  }

  size_t depthOf(const Inst& owner) {
    if (owner.op == Op::Call) return plans_[owner.target].depth;
    size_t depth = 0;
    for (const Region& region : owner.regions) {
      for (const Inst* inst : region) {
        if (inst->op != Op::Function) depth = std::max(depth, 1 + depthOf(*inst));
      }
    }
    return depth;
  }

  void count(const Inst& owner, double copies) {
    walkCode(owner, [&](const Inst& inst) {
      operations_ += copies;
      if (inst.op == Op::Call) plans_[inst.target].copies += copies;
    });
  }

  const Kernel& kernel_;
  const Callable& callable_;
  std::unordered_map<const Inst*, Plan> plans_;
  double operations_ = 0;
};

class Inliner {
 public:
  Inliner(Kernel& kernel, const Callable& callable) : kernel_(kernel), plans_(Planner(kernel, callable).run()) {
    for (const Variable& variable : kernel.variables) locals_.push_back({variable.localTo});
    for (const Inst* function : kernel.functions()) {
      if (stays(function)) pinVariablesOf(*function);
    }
  }

  void run() {
    std::erase_if(kernel_.body(), [&](const Inst* inst) { return inst->op == Op::Function && !stays(inst); });
    for (Inst* function : kernel_.functions()) {
      host_ = function->object;
      rewrite(function->regions[0], 0);
    }
    host_.reset();
    rewrite(kernel_.body(), 0);
    std::unordered_set<uint32_t> staying;
    for (const Inst* function : kernel_.functions()) staying.insert(function->object);
    for (Variable& variable : kernel_.variables) {
      if (variable.localTo && !staying.contains(*variable.localTo)) variable.localTo.reset();
    }
  }

 private:
  struct Local {
    std::optional<uint32_t> owner;
    bool pinned = false;
    bool taken = false;
  };
  /// The copies of one inlined call's locals, by their originals.
  struct Frame {
    uint32_t function;
    std::unordered_map<uint32_t, uint32_t> locals;
  };

  bool stays(const Inst* function) const { return plans_.at(function).stays; }

  /// Finds the locals of its callers that a staying function uses, also through what is inlined into it.
  void pinVariablesOf(const Inst& staying) {
    std::vector<const Inst*> reached = {&staying};
    std::unordered_set<uint32_t> inside = {staying.object};
    std::vector<uint32_t> used;
    for (size_t i = 0; i < reached.size(); ++i) {
      walkCode(*reached[i], [&](const Inst& inst) {
        if (has(inst.op, kVariable)) used.push_back(inst.object);
        if (inst.op == Op::Call && inside.insert(inst.target->object).second) reached.push_back(inst.target);
      });
    }
    for (const uint32_t variable : used) {
      Local& local = locals_[variable];
      local.pinned |= local.owner && !inside.contains(*local.owner);
    }
  }

  /// The first copy of a function takes over its locals.
  uint32_t variableFor(uint32_t original) {
    Local& local = locals_[original];
    if (!local.owner || local.pinned) return original;
    const auto frame = std::ranges::find(frames_, *local.owner, &Frame::function);
    if (frame == frames_.end()) return original;
    const auto [entry, isNew] = frame->locals.try_emplace(original, original);
    if (!isNew) return entry->second;
    if (local.taken) {
      entry->second = static_cast<uint32_t>(kernel_.variables.size());
      kernel_.variables.push_back(Variable(kernel_.variables[original]));
    }
    local.taken = true;
    kernel_.variables[entry->second].localTo = host_;
    return entry->second;
  }

  void rewrite(Region& region, uint32_t site) {
    for (Inst* inst : std::exchange(region, {})) {
      renamed_.apply(*inst);
      if (site != 0) inst->inlinedAt = site;
      if (has(inst->op, kVariable)) inst->object = variableFor(inst->object);
      if (inst->op == Op::Call && !stays(inst->target)) {
        expand(*inst, region);
        continue;
      }
      for (Region& nested : inst->regions) {
        if (inst->op != Op::Function) rewrite(nested, site);
      }
      region.push_back(inst);
    }
  }

  void expand(const Inst& call, Region& out) {
    kernel_.callSites.push_back({call.target->object, call.location, call.inlinedAt});
    Inst* block = Cloner(kernel_).clone(*call.target);
    renamed_.set(std::exchange(block->parameters, {}), call.operands);
    frames_.push_back({call.target->object});
    rewrite(block->regions[0], static_cast<uint32_t>(kernel_.callSites.size()));
    frames_.pop_back();

    const Region& body = block->regions[0];
    if (returnsOnlyAtEnd(*call.target)) {
      renamed_.set(call.results, body.back()->operands);
      out.insert(out.end(), body.begin(), body.end() - 1);
      return;
    }
    block->op = Op::Block;
    block->object = 0;
    block->location = call.location;
    block->inlinedAt = call.inlinedAt;
    renamed_.set(call.results, block->results);
    out.push_back(block);
  }

  static bool returnsOnlyAtEnd(const Inst& function) {
    size_t returns = 0;
    walk(function.regions[0], [&](const Inst& inst) { returns += breaks(&inst, function) ? 1 : 0; });
    return returns == 1 && breaks(function.regions[0].back(), function);
  }

  Kernel& kernel_;
  const std::unordered_map<const Inst*, Plan> plans_;
  std::vector<Local> locals_;     ///< For each of the original variables.
  std::optional<uint32_t> host_;  ///< The staying function that is being rewritten.
  std::vector<Frame> frames_;
  Substitution renamed_;
};

}  // namespace

bool inlineCalls(Kernel& kernel, const Callable& callable) {
  if (kernel.functions().empty()) return false;
  Inliner(kernel, callable).run();
  return true;
}

bool inlineSmallCalls(Kernel& kernel) {
  return inlineCalls(kernel, [](const Inst& inst) { return inst.op != Op::Barrier; });
}

bool removeUncalledFunctions(Kernel& kernel) {
  if (kernel.functions().empty()) return false;
  std::unordered_set<const Inst*> called;
  const auto noteCalls = [&](const Inst& inst) {
    if (inst.op == Op::Call) called.insert(inst.target);
  };
  walkCode(*kernel.root, noteCalls);
  for (const Inst* function : kernel.functions() | std::views::reverse) {
    if (called.contains(function)) walkCode(*function, noteCalls);
  }
  const auto isUncalled = [&](const Inst* inst) { return inst->op == Op::Function && !called.contains(inst); };
  return std::erase_if(kernel.body(), isUncalled) != 0;
}

}  // namespace wavelane::passes
