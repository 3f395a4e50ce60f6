// SPIR-V can leave only the innermost loop, or the innermost switch inside it. So a construct that is left from deep
// inside becomes a switch with one case, and a Break that goes further leaves the innermost one with a flag, which
// is tested just after it.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "back/spirv/emit/memory.h"
#include "back/spirv/lower/lowering.h"
#include "ir/evaluate.h"
#include "support/refuse.h"

namespace wavelane::spirv {
namespace {

using ir::Op;

class Body {
 public:
  explicit Body(Function& function)
      : f_(function),
        out_(function.out),
        variables_(function),
        buffers_(function),
        images_(function),
        leftFromInside_(function.kernel.instCount()) {
    findDeepBreaks(*f_.kernel.root);
  }

  void emit() {
    for (const ir::Inst* function : f_.kernel.functions()) emitFunction(*function);
    out_.startEntryPoint();
    out_.startBlock(out_.newId());
    emitRegion(f_.kernel.body());
    out_.endFunction();
    if (f_.options.vulkan.keepsUnusedBindings) declareAllResources();
    buffers_.finish();
  }

 private:
  enum class Kind : uint8_t { Selection, Switch, Loop };

  /// A branch to a merge block, on the way out of `target`.
  struct Edge {
    Id from;
    const ir::Inst* target;
    Words values;
  };

  struct Frame {
    const ir::Inst* construct;
    Kind kind;
    Id merge;
    std::vector<Edge> edges;
  };

  void declareAllResources() {
    const std::vector<ResourceInfo>& resources = f_.kernel.entry.resources;
    for (uint32_t index = 0; index < resources.size(); ++index) {
      if (!ir::isPlainBuffer(resources[index].kind)) {
        images_.keep(index);
      } else if (!resources[index].pushConstant && resources[index].kind != ResourceKind::DeviceMemory) {
        buffers_.keep(index);
      }
    }
  }

  Words typesOf(const ir::Values& values) {
    Words types;
    for (const ir::Value* value : values) types.push_back(out_.type(value->type));
    return types;
  }

  /// A function's results are the members of one struct.
  Id resultTypeOf(const ir::Inst& function) {
    return function.results.empty() ? out_.type(spv::OpTypeVoid)
                                    : out_.type(spv::OpTypeStruct, typesOf(function.results));
  }

  void emitFunction(const ir::Inst& inst) {
    const auto [id, parameters] = out_.startFunction(resultTypeOf(inst), typesOf(inst.parameters));
    functions_[&inst] = id;
    out_.name(id, f_.kernel.functionNames[inst.object]);
    f_.define(inst.parameters, parameters);
    out_.startBlock(out_.newId());
    emitRegion(inst.regions[0]);
    out_.endFunction();
    nestingOf_[&inst] = std::exchange(deepest_, 0);
  }

  void emitCall(const ir::Inst& inst) {
    reach(frames_.size() + nestingOf_.at(inst.target));
    Words operands = f_.idsOf(inst.operands);
    operands.insert(operands.begin(), functions_.at(inst.target));
    const Id returned = out_.value(spv::OpFunctionCall, resultTypeOf(*inst.target), operands);
    for (uint32_t i = 0; i < inst.results.size(); ++i)
      f_.define(inst.results[i], out_.value(spv::OpCompositeExtract, out_.type(inst.results[i]->type), {returned, i}));
  }

  void emitReturn(const ir::Inst& function, const Words& values) {
    if (values.empty()) return out_.statement(spv::OpReturn);
    out_.statement(spv::OpReturnValue, {out_.value(spv::OpCompositeConstruct, resultTypeOf(function), values)});
  }

  void findDeepBreaks(const ir::Inst& construct) {
    for (const ir::Region& region : construct.regions) {
      for (const ir::Inst* inst : region) {
        if (inst->op == Op::Break && inst->target != &construct) leftFromInside_[inst->target->id] = true;
        findDeepBreaks(*inst);
      }
    }
  }

  /// Emits all but the terminator, and gives that unless it cannot be reached.
  const ir::Inst* emitContents(const ir::Region& region) {
    for (const ir::Inst* inst : region) {
      if (has(inst->op, ir::kTerminator)) return inst;
      if (inst->op == Op::Function) continue;
      markLine(inst->location);
      if (!has(inst->op, ir::kConstruct)) {
        emitInstruction(*inst);
      } else if (!emitConstruct(*inst)) {
        break;
      }
    }
    return nullptr;
  }

  void emitRegion(const ir::Region& region) {
    if (const ir::Inst* exit = emitContents(region)) leave(exit->target, f_.idsOf(exit->operands));
  }

  void emitInstruction(const ir::Inst& inst) {
    if (isArithmetic(inst.op)) return emitArithmetic(f_, inst);
    if (inst.op == Op::Call) return emitCall(inst);
    if (inst.op == Op::SpecConstant) return f_.define(inst.result(), f_.specConstant(inst.constantIndex()));
    if (has(inst.op, ir::kVariable)) return variables_.emit(inst);
    if (!has(inst.op, ir::kResource)) return emitGroupOperation(f_, inst);
    if (ir::holdsTexels(f_.kernel.resource(inst).kind)) return images_.emit(inst);
    if (f_.kernel.resource(inst).kind == ResourceKind::DeviceMemory) return emitAccessByAddress(f_, inst);
    buffers_.emit(inst);
  }

  void markLine(Location location) {
    if (!f_.options.lineInformation || !location || !f_.kernel.sources) return;
    const Position position = f_.kernel.sources->position(location);
    if (position.file == nullptr) return;
    const Words line = {out_.string(std::string(position.name)), position.line, position.column};
    // A line lasts to the end of its block.
    if (std::exchange(line_, {out_.currentBlock(), line}) != line_) out_.statement(spv::OpLine, line);
  }

  /// These say whether what follows the construct can be reached.
  bool emitConstruct(const ir::Inst& inst) {
    if (inst.op == Op::Loop) return emitLoop(inst);
    if (leftFromInside_[inst.id]) return emitInSwitch(inst);
    if (inst.op == Op::If) return emitSelection(inst);
    const ir::Inst* exit = emitContents(inst.regions[0]);
    if (exit == nullptr) return false;
    if (exit->target == &inst) {
      f_.define(inst.results, f_.idsOf(exit->operands));
      return true;
    }
    leave(exit->target, f_.idsOf(exit->operands));
    return false;
  }

  bool emitInSwitch(const ir::Inst& inst) {
    const Id merge = open(inst, Kind::Switch);
    const Id only = out_.newId();
    out_.statement(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
    out_.statement(spv::OpSwitch, {out_.u32(0), only});
    out_.startBlock(only);
    if (inst.op == Op::Block) {
      emitRegion(inst.regions[0]);
    } else if (emitSelection(inst)) {
      leave(&inst, f_.idsOf(inst.results));
    }
    return close();
  }

  bool emitSelection(const ir::Inst& inst) {
    const Id merge = open(inst, Kind::Selection);
    const Words arms = {out_.newId(), out_.newId()};
    const uint32_t control = inst.hint == ir::Hint::Flatten  ? spv::SelectionControlFlattenMask
                             : inst.hint == ir::Hint::Branch ? spv::SelectionControlDontFlattenMask
                                                             : spv::SelectionControlMaskNone;
    const Id condition = f_.id(inst.condition());
    out_.statement(spv::OpSelectionMerge, {merge, control});
    out_.statement(spv::OpBranchConditional, {condition, arms[0], arms[1]});
    for (size_t arm = 0; arm < 2; ++arm) {
      out_.startBlock(arms[arm]);
      emitRegion(inst.regions[arm]);
    }
    return close();
  }

  bool emitLoop(const ir::Inst& inst) {
    const Id merge = open(inst, Kind::Loop);
    const Id before = out_.currentBlock();
    const Id header = out_.newId();
    const Id body = out_.newId();
    const Id back = out_.newId();
    out_.statement(spv::OpBranch, {header});

    out_.startBlock(header);
    std::vector<size_t> nextValues;
    for (size_t i = 0; i < inst.parameters.size(); ++i) {
      const ir::Type type = inst.parameters[i]->type;
      const Words sources = {f_.id(inst.operands[i]), before, out_.undefined(type), back};
      f_.define(inst.parameters[i], out_.value(spv::OpPhi, out_.type(type), sources));
      nextValues.push_back(out_.position() - 2);
    }
    const uint32_t control = inst.hint == ir::Hint::Unroll       ? spv::LoopControlUnrollMask
                             : inst.hint == ir::Hint::DontUnroll ? spv::LoopControlDontUnrollMask
                                                                 : spv::LoopControlMaskNone;
    out_.statement(spv::OpLoopMerge, {merge, back, control});
    out_.statement(spv::OpBranch, {body});

    out_.startBlock(body);
    const ir::Inst* end = emitContents(inst.regions[0]);
    if (end != nullptr && end->op == Op::Continue) {
      for (size_t i = 0; i < nextValues.size(); ++i) out_.patch(nextValues[i], f_.id(end->operands[i]));
      out_.statement(spv::OpBranch, {back});
    } else if (end != nullptr) {
      leave(end->target, f_.idsOf(end->operands));
    }
    out_.startBlock(back);
    out_.statement(spv::OpBranch, {header});
    return close();
  }

  void reach(size_t nesting) {
    deepest_ = std::max(deepest_, nesting);
    if (nesting <= f_.target.mostNesting) return;
    refuse("the branches and loops of '{}' nest more than {} deep, which is the limit of SPIR-V or of the driver",
           f_.kernel.entry.name, f_.target.mostNesting);
  }

  Id open(const ir::Inst& construct, Kind kind) {
    reach(frames_.size() + 1);
    return frames_.emplace_back(Frame{&construct, kind, out_.newId()}).merge;
  }

  /// The furthest frame that one branch can leave on the way out of `target`.
  Frame& firstStop(const ir::Inst* target) {
    if (frames_.back().construct == target) return frames_.back();
    Frame* innermostSwitch = nullptr;
    for (auto frame = frames_.rbegin();; ++frame) {
      if (frame->kind == Kind::Loop) return *frame;
      if (frame->kind != Kind::Switch) continue;
      if (innermostSwitch == nullptr) innermostSwitch = &*frame;
      if (frame->construct == target) return *innermostSwitch;
    }
  }

  void leave(const ir::Inst* target, Words values) {
    if (target == f_.kernel.root) return out_.statement(spv::OpReturn);
    if (target->op == Op::Function) return emitReturn(*target, values);
    Frame& frame = firstStop(target);
    frame.edges.push_back({out_.currentBlock(), target, std::move(values)});
    out_.statement(spv::OpBranch, {frame.merge});
  }

  template <class Source>
  Id phi(const Frame& frame, ir::Type type, const Source& valueOn) {
    if (frame.edges.size() == 1) return valueOn(frame.edges[0]);
    Words sources;
    for (const Edge& edge : frame.edges) sources.insert(sources.end(), {valueOn(edge), edge.from});
    return out_.value(spv::OpPhi, out_.type(type), sources);
  }

  Words resultsOf(const ir::Inst* target, const Frame& frame) {
    Words results;
    for (const ir::Value* result : target->results) {
      results.push_back(phi(frame, result->type, [&](const Edge& edge) {
        return edge.target == target ? edge.values[results.size()] : out_.constant(result->type, 0);
      }));
    }
    return results;
  }

  /// Starts the merge block, and sends on the threads that were leaving something further out.
  bool close() {
    const Frame frame = std::move(frames_.back());
    frames_.pop_back();
    out_.startBlock(frame.merge);
    if (frame.edges.empty()) {
      out_.statement(spv::OpUnreachable);
      return false;
    }

    std::vector<const ir::Inst*> targets;
    for (const Edge& edge : frame.edges) {
      if (std::ranges::count(targets, edge.target) == 0) targets.push_back(edge.target);
    }
    std::ranges::partition(targets, [&](const ir::Inst* target) { return target != frame.construct; });
    const ir::Inst* last = targets.back();
    targets.pop_back();

    const Words lastResults = resultsOf(last, frame);
    std::vector<std::pair<Id, Words>> onward;
    for (const ir::Inst* target : targets) {
      const auto isBound = [&](const Edge& edge) { return out_.constant(ir::Type::Bool, edge.target == target); };
      const Id flag = phi(frame, ir::Type::Bool, isBound);
      onward.emplace_back(flag, resultsOf(target, frame));
    }
    for (size_t i = 0; i < targets.size(); ++i) leaveIf(onward[i].first, targets[i], onward[i].second);

    if (last != frame.construct) {
      leave(last, lastResults);
      return false;
    }
    f_.define(last->results, lastResults);
    return true;
  }

  void leaveIf(Id condition, const ir::Inst* target, const Words& values) {
    const Id then = out_.newId();
    const Id merge = out_.newId();
    out_.statement(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
    out_.statement(spv::OpBranchConditional, {condition, then, merge});
    out_.startBlock(then);
    frames_.push_back({nullptr, Kind::Selection, merge});
    leave(target, values);
    frames_.pop_back();
    out_.startBlock(merge);
  }

  Function& f_;
  Assembler& out_;
  Variables variables_;
  Buffers buffers_;
  Images images_;
  std::vector<bool> leftFromInside_;
  std::vector<Frame> frames_;
  size_t deepest_ = 0;  ///< The most frames so far in this function and those that it calls.
  std::unordered_map<const ir::Inst*, size_t> nestingOf_;
  std::unordered_map<const ir::Inst*, Id> functions_;
  std::pair<Id, Words> line_;
};

}  // namespace

void emitControlFlow(Function& function) { Body(function).emit(); }

}  // namespace wavelane::spirv
