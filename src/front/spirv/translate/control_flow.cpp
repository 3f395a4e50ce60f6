#include "front/spirv/translate/control_flow.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "front/references.h"
#include "front/spirv/translate/translator.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Inst;
using ir::Op;

constexpr uint32_t kMaxDepth = 400;

/// An OpSwitch's literals are as wide as its selector.
std::vector<std::pair<uint64_t, Id>> casesOf(const Instruction& inst, bool wide) {
  std::vector<std::pair<uint64_t, Id>> cases;
  for (size_t i = 2; i < inst.size(); i += wide ? 3 : 2) {
    cases.emplace_back(wide ? inst[i] | uint64_t{inst[i + 1]} << 32 : inst[i], inst[i + (wide ? 2 : 1)]);
  }
  return cases;
}

void passAllButPlace(front::Arguments& arguments, Object& object) {
  arguments.describe(object.type, object.pointerType, object.parent, object.next, object.structured, object.isVolatile,
                     object.scalars.size(), object.place.type != nullptr, object.origin);
  for (Value*& scalar : object.scalars) arguments.pass(scalar);
  for (Object::Handle* handle : {&object.image, &object.sampler}) {
    arguments.describe(handle->resource);
    arguments.passOrFix(handle->slot);
  }
}

}  // namespace

void ControlFlow::run(const Function& entryPoint) {
  frame_ = {.function = &entryPoint, .body = t_.kernel.root};
  follow(entryPoint.entry);
}

void ControlFlow::call(const Instruction& inst) {
  const Function& function = t_.binary.functions.at(inst[0]);
  t_.checkDecorations(inst[0]);
  if (function.entry == 0) t_.unsupported("a call to a function of another module");
  std::vector<Object> given;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    t_.checkDecorations(function.parameters[i]);
    t_.memory.noteDecorations(given.emplace_back(t_.objects[inst[i + 1]]), function.parameters[i]);
  }
  front::Arguments arguments;
  front::References references(t_.b, t_.calls);
  for (size_t i = 0; i < given.size(); ++i) {
    passAllButPlace(arguments, given[i]);
    if (given[i].place.type != nullptr) references.add(given[i].place, t_.nameOf(function.parameters[i]));
  }
  references.pass(arguments);

  const Type& result = t_.types[inst.type];
  const auto lower = [&](const Inst& made) {
    references.receive();
    for (size_t i = 0; i < given.size(); ++i) t_.objects.define(function.parameters[i], given[i]);
    Frame caller = std::exchange(frame_, {&function, &result});
    const Inst* body = t_.b.block([&](Inst* block) {
      frame_.body = block;
      follow(function.entry);
      return Values{};
    });
    frame_ = std::move(caller);
    Values results = body->results.empty() ? t_.types.zeros(result) : body->results;
    references.addOutputs(made, results);
    return results;
  };
  Values results = t_.calls.call(&function, t_.nameOf(inst[0]), arguments, lower).results;
  references.writeBack(results);
  t_.objects.define(inst, std::move(results));
}

const Block& ControlFlow::blockAt(Id label) const {
  const auto found = frame_.function->blocks.find(label);
  if (found == frame_.function->blocks.end()) t_.invalid(fmt::format("%{} is not a block of this function", label));
  return found->second;
}

/// Translates blocks until the current region ends. With `intoLoop`, the first is the header of a loop that is open.
void ControlFlow::follow(Id label, bool intoLoop) {
  if (++depth_ > kMaxDepth)
    t_.fail(fmt::format("calls and control flow nest more than {} deep, or a function calls itself", kMaxDepth));
  std::vector<Id> walked;
  for (; label != 0; intoLoop = false) {
    const Block& block = blockAt(label);
    if (Exit& exit = frame_.exits[label]; exit.construct != nullptr && !intoLoop) {
      exit.taken = true;
      t_.b.exit(exit.construct);
      break;
    }
    if (!intoLoop) {
      if (!frame_.path.insert(label).second)
        t_.invalid(fmt::format("a branch goes back to %{}, other than from the end of a loop that it heads", label));
      walked.push_back(label);
      if (block.merge.op == spv::OpLoopMerge) {
        label = loop(block);
        continue;
      }
    }
    for (const Instruction& phi : block.phis) t_.objects.define(phi, t_.places.load(phiVariable(phi)));
    for (const Instruction& inst : block.body) t_.translate(inst);
    t_.begin(block.terminator);
    label = terminate(block);
  }
  for (const Id left : walked) frame_.path.erase(left);
  --depth_;
}

void ControlFlow::jump(const Block& from, Id to) {
  passPhis(from, to);
  follow(to);
}

const front::Place& ControlFlow::phiVariable(const Instruction& phi) {
  const auto [entry, isNew] = frame_.phis.try_emplace(phi.result);
  if (isNew) {
    // Its first store may be anywhere, so it is declared at the very start.
    const DataType& layout = t_.types.layoutOf(t_.types[phi.type]);
    ir::Builder early(t_.kernel, t_.prologue);
    entry->second = front::Places(early).allocate(fmt::format("%{}", phi.result), layout, ir::Space::Private);
  }
  return entry->second;
}

void ControlFlow::passPhis(const Block& from, Id to) {
  const Block& block = blockAt(to);
  if (block.phis.empty()) return;
  const auto values = block.incoming.find(from.label);
  if (values == block.incoming.end() || values->second.size() != block.phis.size()) {
    t_.invalid(fmt::format("each OpPhi of %{} needs one value from %{}", to, from.label));
  }
  for (size_t i = 0; i < block.phis.size(); ++i) {
    const front::Place& variable = phiVariable(block.phis[i]);
    t_.places.store(variable, t_.objects.dataOfType(values->second[i], &t_.types[block.phis[i].type]));
  }
}

/// Runs `body` with branches to the label leaving the construct, and says whether there were any.
bool ControlFlow::leavingBy(Id label, Inst* construct, const std::function<void()>& body) {
  const Exit outer = std::exchange(frame_.exits[label], {construct});
  body();
  return std::exchange(frame_.exits[label], outer).taken;
}

/// Where the walk goes on after a construct.
Id ControlFlow::after(Id merge, bool reached) {
  if (!reached) t_.b.exit(frame_.body, frame_.result != nullptr ? t_.types.zeros(*frame_.result) : Values{});
  return reached ? merge : 0;
}

Id ControlFlow::loop(const Block& header) {
  const Id merge = header.merge[0];
  const Id continuing = header.merge[1];
  const auto until = [&](Id end, Id start, bool intoLoop) {
    bool reached = false;
    t_.b.block([&](Inst* block) {
      reached = leavingBy(end, block, [&] { follow(start, intoLoop); });
      return Values{};
    });
    return after(end, reached) != 0;
  };
  bool left = false;
  t_.b.location = header.merge.location;
  Inst* made = t_.b.loop({}, [&](Inst* construct) {
    left = leavingBy(merge, construct, [&] {
      if (until(continuing, header.label, true) && continuing != header.label) until(header.label, continuing, false);
    });
    return Values{};
  });
  if ((header.merge[2] & spv::LoopControlUnrollMask) != 0) made->hint = ir::Hint::Unroll;
  if ((header.merge[2] & spv::LoopControlDontUnrollMask) != 0) made->hint = ir::Hint::DontUnroll;
  return after(merge, left);
}

/// Returns the label to go on with, or 0 if the region has ended.
Id ControlFlow::terminate(const Block& block) {
  const Instruction& inst = block.terminator;
  switch (inst.op) {
    case spv::OpBranch: passPhis(block, inst[0]); return inst[0];
    case spv::OpBranchConditional: return selection(block);
    case spv::OpSwitch: return switchOn(block);
    case spv::OpReturn:
    case spv::OpReturnValue: returnFrom(inst); return 0;
    case spv::OpUnreachable: return after(0, false);
    default: t_.unsupported(inst.name());
  }
}

void ControlFlow::returnFrom(const Instruction& inst) {
  if (inst.op == spv::OpReturnValue) return t_.b.exit(frame_.body, t_.objects.dataOfType(inst[0], frame_.result));
  if (frame_.result != nullptr && !frame_.result->is(spv::OpTypeVoid)) t_.invalid("a function returns no value");
  t_.b.exit(frame_.body);
}

Id ControlFlow::selection(const Block& block) {
  const Instruction& inst = block.terminator;
  if (!t_.objects[inst[0]].type->is(spv::OpTypeBool)) t_.invalid("the condition of a branch is not a bool");
  Value* condition = t_.objects.scalar(inst[0]);
  if (block.merge.op != spv::OpSelectionMerge) {
    // One side leaves a construct, or else is followed until it does.
    const bool trueLeaves = frame_.exits[inst[1]].construct != nullptr;
    if (inst[1] != inst[2])
      t_.b.when(trueLeaves ? condition : t_.b(Op::Not, condition), [&] { jump(block, inst[trueLeaves ? 1 : 2]); });
    passPhis(block, inst[trueLeaves ? 2 : 1]);
    return inst[trueLeaves ? 2 : 1];
  }
  bool reached = false;
  const auto arm = [&](Id target) {
    return [&, target](Inst* construct) {
      reached |= leavingBy(block.merge[0], construct, [&] { jump(block, target); });
      return Values{};
    };
  };
  Inst* made = t_.b.branch(condition, arm(inst[1]), arm(inst[2]));
  if ((block.merge[1] & spv::SelectionControlFlattenMask) != 0) made->hint = ir::Hint::Flatten;
  if ((block.merge[1] & spv::SelectionControlDontFlattenMask) != 0) made->hint = ir::Hint::Branch;
  return after(block.merge[0], reached);
}

/// In each chain, a case may fall through to the next.
std::vector<std::vector<Id>> ControlFlow::chainsOfCases(const std::vector<Id>& cases) {
  const std::unordered_set<Id> isCase(cases.begin(), cases.end());
  std::unordered_map<Id, Id> fallsTo;
  std::unordered_set<Id> seen;
  std::unordered_set<Id> fallenInto;
  for (Id start : cases) {
    for (std::vector<Id> pending = {start}; !pending.empty();) {
      t_.spend(1);
      const Id label = pending.back();
      pending.pop_back();
      if (frame_.exits[label].construct != nullptr) continue;
      if (label != start && isCase.contains(label)) {
        if (fallsTo.try_emplace(start, label).first->second != label)
          t_.invalid("a case of OpSwitch falls into two others");
        fallenInto.insert(label);
      } else if (seen.insert(label).second) {
        // Only through its merge block can an inner switch lead to a case of this one.
        const Instruction& last = blockAt(label).terminator;
        if (last.op == spv::OpBranch) pending.push_back(last[0]);
        if (last.op == spv::OpBranchConditional) pending.insert(pending.end(), {last[1], last[2]});
        if (last.op == spv::OpSwitch) pending.push_back(blockAt(label).merge[0]);
      }
    }
  }
  size_t chained = 0;
  std::vector<std::vector<Id>> chains;
  for (Id start : cases) {
    if (fallenInto.contains(start)) continue;
    chains.emplace_back();
    for (Id label = start; label != 0; label = std::exchange(fallsTo[label], 0)) chains.back().push_back(label);
    chained += chains.back().size();
  }
  if (chained != cases.size()) t_.invalid("the cases of OpSwitch fall into one another in a circle, or two into one");
  return chains;
}

Id ControlFlow::switchOn(const Block& block) {
  const Instruction& inst = block.terminator;
  if (block.merge.op != spv::OpSelectionMerge) t_.unsupported("OpSwitch without a merge block");
  if (!t_.objects[inst[0]].type->is(spv::OpTypeInt)) t_.invalid("the selector of OpSwitch is not an integer");
  Value* selector = t_.objects.scalar(inst[0]);
  std::vector<Id> cases;
  std::unordered_map<Id, Value*> chosen;
  const auto either = [&](Value* x, Value* y) { return x == nullptr || x->is(0) ? y : t_.b(Op::Or, x, y); };
  const auto choose = [&](Id label, Value* condition) {
    if (!chosen.contains(label)) cases.push_back(label);
    chosen[label] = either(chosen[label], condition);
  };
  Value* matched = t_.b.boolean(false);
  for (const auto& [literal, label] : casesOf(inst, selector->type == ir::Type::I64)) {
    Value* equal = t_.b(Op::IEq, selector, t_.b.constant(selector->type, literal));
    matched = either(matched, equal);
    choose(label, equal);
  }
  choose(inst[1], t_.b(Op::Not, matched));
  for (Id label : cases) passPhis(block, label);

  const auto runChain = [&](const std::vector<Id>& chain) {
    Value* running = nullptr;
    for (size_t i = 0; i < chain.size(); ++i) {
      const auto body = [&](Inst* construct) {
        leavingBy(i + 1 < chain.size() ? chain[i + 1] : 0, construct, [&] { follow(chain[i]); });
        return Values{};
      };
      running = either(running, chosen[chain[i]]);
      t_.b.branch(running, body, [](Inst*) { return Values{}; });
    }
  };
  bool reached = false;
  t_.b.block([&](Inst* whole) {
    reached = leavingBy(block.merge[0], whole, [&] { std::ranges::for_each(chainsOfCases(cases), runChain); });
    return Values{};
  });
  return after(block.merge[0], reached);
}

}  // namespace wavelane::spirv_reader
