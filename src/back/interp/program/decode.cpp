// Turns a kernel's nested regions into a flat list of steps, in one walk.
//
// Values get registers by linear scan: a register is free again once the walk has passed its value's last use
// (lifetimes.h). Private variables are runs of registers, stacked so that those of separate regions share the same
// ones. Constructs become the mask operations of steps/control.cpp, with forward jumps that are patched when their
// target is reached.
#include <map>
#include <queue>
#include <tuple>
#include <unordered_map>

#include "back/interp/program/lifetimes.h"
#include "back/interp/program/program.h"
#include "back/interp/report/naming.h"
#include "back/interp/steps/steps.h"
#include "ir/evaluate.h"
#include "support/check.h"
#include "support/rounding.h"

namespace wavelane::interp {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;
using Cause = Origin::Cause;

bool isWide(const Value* value) { return bitWidth(value->type) == 64; }
bool onlyBreaks(const ir::Region& region) { return region.size() == 1 && region[0]->operands.empty(); }

class Decoder {
 public:
  explicit Decoder(Program& program)
      : program_(program),
        kernel_(program.kernel),
        lifetimes_(kernel_),
        slots_(kernel_.valueCount()),
        temporary_(kernel_.valueCount()),
        exitMasks_(kernel_.instCount(), kNoMask) {
    for (const std::string& text : program.check.watch) watches_.push_back(parseWatch(text));
  }

  void decode() {
    layOutVariables();
    Jumps whenEmpty;
    construct(*kernel_.root, whenEmpty);
    land(whenEmpty);
    emit({finish});
  }

 private:
  /// Steps that jump to the end of the region being decoded, when no lane is left in it.
  using Jumps = std::vector<size_t>;
  static constexpr uint32_t kNoMask = ~0U;
  struct OpenLoop {
    const Site* site;
    LoopInfo* info;
    size_t head;
  };

  // Registers

  void layOutVariables() {
    RegisterId top = program_.registerCount;
    for (uint32_t index = 0; index < kernel_.variables.size(); ++index) {
      const ir::Variable& variable = kernel_.variables[index];
      const uint32_t words = bitWidth(variable.type()) == 64 ? 2 : 1;
      VariableLayout& layout = program_.variables.emplace_back();
      if (!lifetimes_.isAccessed(index)) continue;
      layout = {variable.count(), variable.components * words, words, top, originFor({Cause::Unset, nullptr, index})};
      if (variable.space != ir::Space::Private || lifetimes_.opening(index) != nullptr) continue;
      top += layout.count * layout.planes;
      emit({.run = openHandler(), .in = {index}});
    }
    stackVariables(kernel_.body(), top);
  }

  bool opensVariable(const Inst& inst) const { return isPrivate(inst) && lifetimes_.opening(inst.object) == &inst; }
  bool isBeforeOpening(const Inst& declare) const {
    const Inst* opening = lifetimes_.opening(declare.object);
    return opening != nullptr && lifetimes_.position(declare) < lifetimes_.position(*opening);
  }
  bool isPrivate(const Inst& inst) const {
    return has(inst.op, ir::kVariable) && kernel_.variables[inst.object].space == ir::Space::Private;
  }

  void stackVariables(const ir::Region& region, RegisterId top) {
    for (const Inst* inst : region) {
      if (opensVariable(*inst)) {
        VariableLayout& layout = program_.variables[inst->object];
        layout.base = top;
        top += layout.count * layout.planes;
      }
      for (const ir::Region& nested : inst->regions) stackVariables(nested, top);
    }
    program_.registerCount = std::max(program_.registerCount, top);
  }

  RegisterId constant(uint32_t value) {
    const auto [known, added] = constants_.try_emplace(value, program_.registerCount);
    if (added) program_.constants.push_back({program_.registerCount++, value});
    return known->second;
  }

  RegisterId allocate(uint32_t lastUse) {
    if (free_.empty()) free_.push_back(program_.registerCount++);
    const RegisterId id = free_.back();
    free_.pop_back();
    busy_.emplace(lastUse, id);
    return id;
  }

  void releaseBefore(uint32_t position) {
    for (; !busy_.empty() && busy_.top().first < position; busy_.pop()) free_.push_back(busy_.top().second);
  }

  Slot allocateFor(const Value* value, uint32_t lastUse) {
    Slot slot{allocate(lastUse), Program::kDiscard};
    if (isWide(value)) slot.high = allocate(lastUse);
    return slot;
  }

  Slot define(const Value* value) {
    temporary_[value->id] = true;
    slots_[value->id] = allocateFor(value, lifetimes_.lastUse(*value));
    return slots_[value->id];
  }

  Slot use(const Value* value) {
    if (value->isConstant())
      return {constant(static_cast<uint32_t>(value->bits)), constant(static_cast<uint32_t>(value->bits >> 32))};
    return {slots_[value->id].low, isWide(value) ? slots_[value->id].high : constant(0)};
  }

  // Steps

  size_t emit(Step step) {
    program_.steps.push_back(step);
    return program_.steps.size() - 1;
  }

  /// Makes the jumps go to the next step that is emitted.
  void land(Jumps& jumps) {
    for (size_t from : jumps) program_.steps[from].jump = static_cast<int32_t>(program_.steps.size() - from);
    jumps.clear();
  }

  /// Inlining repeats a place in the source, and its copies share one origin.
  Taint originFor(Origin origin) {
    Location place;
    std::string subject;
    if (origin.cause == Cause::Unset) {
      place = kernel_.variables[origin.variable].location;
      subject = kernel_.variables[origin.variable].name;
    } else {
      place = origin.inst->location;
      // SPIR-V gives a whole line one place.
      if (addressOperands(origin.inst->op) != 0) subject = nameObject(kernel_, *origin.inst);
      if (origin.cause == Cause::InnerIndex) subject = std::to_string(origin.inst->b()->bits);
    }
    const auto [known, added] = origins_.try_emplace({origin.cause, place.raw, subject}, 0);
    if (!added) return known->second;
    if (program_.origins.size() == UINT16_MAX)
      throw DeviceError("the check device follows at most 65535 variables and indexed reads in a kernel");
    program_.origins.push_back(origin);
    known->second = static_cast<Taint>(program_.origins.size()) << 16;
    return known->second;
  }

  /// Its results are not yet defined.
  Site& siteFor(const Inst& inst) {
    Site& site = program_.sites.emplace_back(
        Site{.inst = &inst, .addressOperands = addressOperands(inst.op), .access = program_.sharing.accesses[inst.id]});
    for (const Value* operand : inst.operands) site.operands.push_back(use(operand));
    return site;
  }

  void move(Move kind, Slot to, const Value* from, const Inst& user, uint32_t mask = 0) {
    // Counting is quadratic, so it is left to short lists.
    const bool consumes = !from->isConstant() && temporary_[from->id] &&
                          lifetimes_.lastUse(*from) == lifetimes_.position(user) && user.operands.size() <= 64 &&
                          std::ranges::count(user.operands, from) == 1;
    moveWords(moveHandler(kind, consumes), to, use(from), isWide(from), mask);
  }

  void moveWords(Handler run, Slot to, Slot from, bool wide, uint32_t mask = 0) {
    emit({.run = run, .out = to.low, .in = {from.low}, .mask = mask});
    if (wide) emit({.run = run, .out = to.high, .in = {from.high}, .mask = mask});
  }

  // Control flow

  uint32_t newMask() {
    program_.maskCount = std::max(program_.maskCount, masksInUse_ + 1);
    emit({.run = clearMask, .mask = masksInUse_});
    return masksInUse_++;
  }

  void region(const ir::Region& insts, Jumps& whenEmpty) {
    for (const Inst* inst : insts) {
      releaseBefore(lifetimes_.position(*inst));
      if (has(inst->op, ir::kConstruct)) {
        construct(*inst, whenEmpty);
      } else if (inst->op == Op::Break) {
        breakOut(*inst, whenEmpty);
      } else if (inst->op == Op::Continue) {
        continueLoop(*inst);
      } else {
        instruction(*inst);
      }
    }
  }

  /// The regions of a construct, in the order in which they run.
  struct Arms {
    const ir::Region* first = nullptr;
    /// Only of an If: the other arm, and the value of the condition that takes the first.
    const ir::Region* second = nullptr;
    bool firstIsTrue = false;

    bool secondHasWork() const { return second != nullptr && !onlyBreaks(*second); }
  };

  /// An arm that only breaks needs no steps of its own, so it comes second.
  static Arms armsOf(const Inst& inst) {
    if (inst.op != Op::If) return {inst.regions.data()};
    const bool firstIsTrue = !onlyBreaks(inst.regions[0]);
    return {&inst.regions[firstIsTrue ? 0 : 1], &inst.regions[firstIsTrue ? 1 : 0], firstIsTrue};
  }

  /// A construct needs no mask if its lanes can leave it only together, at the end of its first arm. They just go on.
  bool needsMask(const Inst& inst, const Arms& arms) const {
    const uint32_t breaksAtEnd = arms.first->back()->target == &inst ? 1 : 0;
    return inst.op == Op::Loop || arms.secondHasWork() || lifetimes_.breaksOf(inst) != breaksAtEnd;
  }

  void construct(const Inst& inst, Jumps& whenEmpty) {
    for (const Value* result : inst.results) define(result);
    const Arms arms = armsOf(inst);
    if (!needsMask(inst, arms)) return decodeArms(inst, arms, whenEmpty);
    const uint32_t masksBefore = masksInUse_;
    if (inst.op == Op::Loop) startLoop(inst);
    exitMasks_[inst.id] = newMask();
    Jumps toEnd;
    decodeArms(inst, arms, toEnd);
    land(toEnd);
    whenEmpty.push_back(emit({.run = resume, .mask = exitMasks_[inst.id]}));
    masksInUse_ = masksBefore;
  }

  void decodeArms(const Inst& inst, const Arms& arms, Jumps& whenEmpty) {
    if (inst.op == Op::Loop) {
      openLoop(inst);
      region(*arms.first, whenEmpty);
      openLoops_.pop_back();
    } else if (inst.op == Op::Block) {
      region(*arms.first, whenEmpty);
    } else if (!arms.secondHasWork()) {
      // The other lanes go straight to the construct that their arm breaks.
      splitLanes(inst, arms, exitMasks_[arms.second->back()->target->id], whenEmpty);
      region(*arms.first, whenEmpty);
    } else {
      const uint32_t others = newMask();
      Jumps toSecond;
      splitLanes(inst, arms, others, toSecond);
      region(*arms.first, toSecond);
      land(toSecond);
      whenEmpty.push_back(emit({.run = resume, .mask = others}));
      region(*arms.second, whenEmpty);
    }
  }

  /// The lanes that do not take the first arm wait in the mask `others`.
  void splitLanes(const Inst& branch, const Arms& arms, uint32_t others, Jumps& whenEmpty) {
    const Site& site = siteFor(branch);
    if (program_.check.trace) emit({.run = observe, .site = &site});
    whenEmpty.push_back(emit({.run = splitHandler(arms.firstIsTrue),
                              .in = {site.operand(ir::Role::Condition).low},
                              .mask = others,
                              .site = &site}));
  }

  void startLoop(const Inst& loop) {
    for (size_t i = 0; i < loop.parameters.size(); ++i)
      move(Move::Replace, define(loop.parameters[i]), loop.operands[i], loop);
  }

  /// The next step is the first of each turn.
  void openLoop(const Inst& loop) {
    LoopInfo& info = program_.loops.emplace_back();
    info.outer = openLoops_.empty() ? nullptr : openLoops_.back().site;
    info.mask = exitMasks_[loop.id];
    const Site& site = program_.sites.emplace_back(Site{.inst = &loop, .loop = &info});
    openLoops_.push_back({&site, &info, program_.steps.size()});
  }

  void notePoll(const Inst& read) {
    for (const OpenLoop& open : openLoops_) {
      if (open.info->polled == nullptr) open.info->polled = &read;
      if (has(read.op, ir::kResource)) open.info->polledResources.insert(read.object);
    }
  }

  void breakOut(const Inst& inst, Jumps& whenEmpty) {
    const uint32_t mask = exitMasks_[inst.target->id];
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      move(mask == kNoMask ? Move::Replace : Move::Merge, slots_[inst.target->results[i]->id], inst.operands[i], inst,
           mask);
    }
    if (mask != kNoMask) whenEmpty.push_back(emit({.run = leave, .mask = mask}));
  }

  void continueLoop(const Inst& inst) {
    const Inst& loop = *inst.target;
    const auto isParameter = [&](const Value* value) { return value->def == &loop; };
    // A parameter that is passed on to another is copied first, as the moves may overwrite it.
    std::vector<Slot> saved(inst.operands.size());
    for (size_t i = 0; i < saved.size(); ++i) {
      if (!isParameter(inst.operands[i])) continue;
      saved[i] = allocateFor(inst.operands[i], lifetimes_.position(inst));
      move(Move::Replace, saved[i], inst.operands[i], inst);
    }
    for (size_t i = 0; i < saved.size(); ++i) {
      const Slot parameter = slots_[loop.parameters[i]->id];
      if (isParameter(inst.operands[i])) {
        moveWords(moveHandler(Move::Replace, true), parameter, saved[i], isWide(inst.operands[i]));
      } else {
        move(Move::Replace, parameter, inst.operands[i], inst);
      }
    }
    const auto [site, info, head] = openLoops_.back();
    const auto back = static_cast<int32_t>(head - program_.steps.size());
    emit({.run = repeatHandler(lifetimes_.mayWait(loop)), .mask = info->mask, .jump = back, .site = site});
  }

  // Other instructions

  void instruction(const Inst& inst) {
    if (const std::optional<RegisterId> preset = presetFor(inst)) {
      slots_[inst.result()->id].low = *preset;
      return;
    }
    if (inst.op == Op::Declare && isBeforeOpening(inst)) return;
    if (inst.op == Op::Declare && opensVariable(inst)) {
      emit({.run = openHandler(), .in = {inst.object}});
      return;
    }
    const bool direct = isPrivate(inst) && (inst.op == Op::Load || inst.op == Op::Store) &&
                        inst.element()->isConstant() && inst.element()->bits < program_.variables[inst.object].count;
    Site& site = siteFor(inst);
    if (inst.hint == ir::Hint::ResourceIndex) {
      emit({.run = checkResourceIndex, .site = &site});
      return;
    }
    if (site.access.polls) notePoll(inst);
    addWatches(site);
    const bool observed = !site.watched.empty() || (program_.check.trace && isTraced(kernel_, inst));
    if (observed && inst.results.empty()) emit({.run = observe, .site = &site});
    if (direct) {
      accessDirectly(site);
    } else {
      compute(site);
    }
    if (observed && !inst.results.empty()) emit({.run = observe, .site = &site});
  }

  std::optional<RegisterId> presetFor(const Inst& inst) {
    switch (inst.op) {
      case Op::LocalId: return Program::kLocalId + inst.axis();
      case Op::LocalIndex: return Program::kLocalIndex;
      case Op::GroupId: return Program::kGroupId + inst.axis();
      case Op::GroupCount: return Program::kGroupCount + inst.axis();
      case Op::WaveLane: return Program::kWaveLane;
      case Op::WaveSize: return constant(program_.waveSize);
      default: return std::nullopt;
    }
  }

  void addWatches(Site& site) const {
    for (const Watch& watch : watches_) {
      if (addressOperands(site.inst->op) != 0 && watch.names(kernel_, *site.inst))
        site.watched.push_back(watch.indices);
    }
  }

  /// A private element with a constant index is just registers, and a load of it often needs no step.
  void accessDirectly(Site& site) {
    const Inst& inst = *site.inst;
    const VariableLayout& layout = program_.variables[inst.object];
    RegisterId next = layout.base + static_cast<uint32_t>(inst.element()->bits) * layout.planes +
                      inst.component() * layout.planesPerComponent;
    for (const Value* value : dataOf(inst)) {
      const Slot component{next, next + 1};
      next += layout.planesPerComponent;
      if (inst.op == Op::Store) {
        move(opensVariable(inst) ? Move::Open : Move::Assign, component, value, inst);
        continue;
      }
      if (lifetimes_.isStable(inst, *value)) {
        slots_[value->id] = component;
      } else {
        moveWords(moveHandler(Move::Replace, false), define(value), component, isWide(value));
      }
      site.results.push_back(use(value));
    }
  }

  /// Adds the step that finds an access's window and offset, and makes those its operands.
  void locate(Site& site) {
    if (located_.empty()) {
      located_ = {{program_.registerCount}, {program_.registerCount + 1}};
      program_.registerCount += 2;
    }
    Site& locator = program_.sites.emplace_back(site);
    locator.results = located_;
    emit({.run = locatorHandler(), .site = &locator});
    const RegisterId zero = constant(0);
    site.operands[positionOf(site.inst->op, ir::Role::ArrayIndex)] = {located_[0].low, zero};
    site.operands[positionOf(site.inst->op, ir::Role::Element)] = {zero, zero};
    site.operands[positionOf(site.inst->op, ir::Role::Offset)] = {located_[1].low, zero};
    site.locator = &locator;
  }

  void compute(Site& site) {
    const Inst& inst = *site.inst;
    for (const Value* result : inst.results) site.results.push_back(define(result));
    if (addressOperands(inst.op) != 0) {
      for (const Value* value : dataOf(inst)) {
        site.words.push_back(use(value).low);
        if (isWide(value)) site.words.push_back(use(value).high);
      }
      if (has(inst.op, ir::kResource)) site.resource = &kernel_.resource(inst);
      site.bytes = accessBytes(inst);
      site.scalarBytes = byteSize(dataOf(inst)[0]->type);
      if (has(inst.op, ir::kReads)) site.origin = originFor({Cause::Outside, &inst});
      if (site.resource != nullptr && site.resource->kind == ResourceKind::DeviceMemory) locate(site);
      const bool readsMemory = has(inst.op, ir::kReads) && site.resource != nullptr && !site.resource->pushConstant;
      if (readsMemory && program_.check.vulkanRules) site.unwritten = originFor({Cause::Unwritten, &inst});
    }
    Step step{.run = handlerFor(site), .out = site.results.empty() ? 0 : site.results[0].low, .site = &site};
    for (size_t i = 0; i < step.in.size() && i < site.operands.size(); ++i) step.in[i] = site.operands[i].low;
    emit(step);
    if (inst.hint == ir::Hint::ReadIndex) site.origin = originFor({Cause::InnerIndex, &inst});
    if (inst.hint == ir::Hint::ReadIndex || inst.hint == ir::Hint::WriteIndex)
      emit({.run = indexCheckHandler(), .site = &site});
    if (program_.check.vulkanRules && has(inst.op, ir::kDivides) && (!inst.b()->isConstant() || inst.b()->is(0))) {
      site.origin = originFor({Cause::ZeroDivisor, &inst});
      emit({.run = divisorCheckHandler(), .site = &site});
    }
    if (program_.check.firstNan && !inst.results.empty() && isFloat(inst.result()->type) && !isPrivate(inst)) {
      Site& marked = program_.sites.emplace_back(site);
      marked.origin = originFor({Cause::Nan, &inst});
      emit({.run = markNans, .site = &marked});
    }
  }

  Handler handlerFor(Site& site) {
    const Inst& inst = *site.inst;
    if (isArithmetic(inst.op)) {
      site.meaning = scalarMeaning(inst.op, inst.result()->type, inst.operandType());
      return arithmeticHandler(inst);
    }
    if ((has(inst.op, ir::kAtomic) && addressOperands(inst.op) != 0) ||
        isOneOf(inst.op, {Op::WaveReduce, Op::WaveCluster, Op::WavePrefix})) {
      site.meaning = combineMeaning(inst.combine, inst.result()->type);
    }
    if (inst.op == Op::WaveRead) {
      site.origin = originFor({Cause::InactiveLane, &inst});
      site.pastWave = originFor({Cause::LanePastWave, &inst});
    }
    if (inst.op == Op::WaveMultiply) {
      site.origin = originFor({Cause::InactiveLane, &inst});
      return matrixProductHandler(inst.result()->type);
    }
    if (has(inst.op, ir::kWave)) return waveOperation;
    if (has(inst.op, ir::kVariable)) return isPrivate(inst) ? privateHandler(inst.op) : groupMemoryHandler(inst.op);
    if (has(inst.op, ir::kResource)) return resourceHandler(site);
    if (inst.op == Op::Barrier) return barrier;
    require(inst.op == Op::Print || inst.op == Op::AssertFailed, "the interpreter lacks an operation");
    site.message = program_.catalog.add(kernel_, inst);
    return printMessage;
  }

  Program& program_;
  const ir::Kernel& kernel_;
  const Lifetimes lifetimes_;
  std::vector<Watch> watches_;
  std::vector<Slot> located_;  ///< Every access to device memory has its window and its offset in these two.
  std::vector<Slot> slots_;
  std::vector<bool> temporary_;  ///< The value has registers of its own.
  std::vector<RegisterId> free_;
  using Lease = std::pair<uint32_t, RegisterId>;
  std::priority_queue<Lease, std::vector<Lease>, std::greater<>> busy_;
  std::unordered_map<uint32_t, RegisterId> constants_;
  std::map<std::tuple<Cause, uint32_t, std::string>, Taint> origins_;
  std::vector<uint32_t> exitMasks_;
  uint32_t masksInUse_ = 0;
  std::vector<OpenLoop> openLoops_;
};

ir::Kernel withSources(ir::Kernel kernel) {
  if (!kernel.sources) kernel.sources = std::make_shared<SourceMap>();
  return kernel;
}

}  // namespace

Program::Program(ir::Kernel source, const Options& options)
    : kernel(withSources(std::move(source))),
      check(options.check),
      waveSize(kernel.entry.waveSize != 0 ? kernel.entry.waveSize : options.waveSize),
      threads(kernel.threadsPerGroup()),
      width(roundUp(threads, kChunk)),
      sharing(kernel),
      catalog(kernel) {
  require(threads >= 1 && threads <= kMaxThreads, "a group is too large");
  Decoder(*this).decode();
}

}  // namespace wavelane::interp
