#include "back/cpu/wave/rewrites.h"

#include <cfloat>
#include <map>
#include <unordered_set>
#include <utility>

#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/steps.h"
#include "ir/builder.h"
#include "ir/evaluate.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

/// Rebuilds each region in program order. `rewrite` appends what stands for an instruction, and may rename results.
class Rebuilder {
 public:
  using Rewrite = std::function<void(Rebuilder&, Builder&, Inst&)>;

  Rebuilder(Kernel& kernel, Rewrite rewrite) : kernel_(kernel), rewrite_(std::move(rewrite)) { rebuild(kernel.body()); }
  void rename(const Value* from, Value* to) { renamed_[from] = to; }

 private:
  void rebuild(Region& region) {
    const Region old = std::exchange(region, {});
    Builder b(kernel_, region);
    for (Inst* inst : old) {
      for (Value*& operand : inst->operands) {
        if (const auto found = renamed_.find(operand); found != renamed_.end()) operand = found->second;
      }
      for (Region& nested : inst->regions) rebuild(nested);
      b.location = inst->location;
      rewrite_(*this, b, *inst);
    }
  }

  Kernel& kernel_;
  Rewrite rewrite_;
  std::unordered_map<const Value*, Value*> renamed_;
};

class FieldMerger {
 public:
  explicit FieldMerger(Kernel& kernel) : kernel_(kernel) {}

  void merge(Region& region) {
    std::map<Element, Inst*> loads;
    std::map<uint32_t, Inst*> stores;
    for (Inst* inst : region) {
      for (Value*& operand : inst->operands) {
        if (const auto found = renamed_.find(operand); found != renamed_.end()) operand = found->second;
      }
      for (Region& nested : inst->regions) merge(nested);
      const bool orders = !inst->regions.empty() || inst->op == Op::Barrier || has(inst->op, kAtomic);
      if (orders || (has(inst->op, kResource) && has(inst->op, kWrites))) {
        std::erase_if(loads, [&](const auto& load) { return kernel_.resource(*load.second).writable; });
      }
      if (orders) stores.clear();
      if (!has(inst->op, kResource)) continue;
      Inst* pending = std::exchange(stores[inst->object], nullptr);
      if (!isMergeable(*inst)) continue;
      if (inst->op == Op::BufferStore) {
        if (pending != nullptr && elementOf(*pending) == elementOf(*inst)) absorbStore(*pending, *inst);
        stores[inst->object] = inst;
      } else if (Inst*& earlier = loads[elementOf(*inst)]; earlier == nullptr || !absorbLoad(*earlier, *inst)) {
        earlier = inst;
      }
    }
    std::erase_if(region, [&](const Inst* inst) { return absorbed_[inst->id]; });
  }

 private:
  static constexpr uint64_t kMaxWords = 32;
  static constexpr size_t kData = 3;
  using Element = std::tuple<uint32_t, const Value*, const Value*>;

  static Element elementOf(const Inst& inst) { return {inst.object, inst.operands[0], inst.operands[1]}; }
  static uint64_t firstWord(const Inst& inst) { return inst.operands[2]->bits / 4; }
  static uint64_t endWord(const Inst& inst) {
    return firstWord(inst) + inst.results.size() + inst.operands.size() - kData;
  }

  bool isMergeable(const Inst& inst) const {
    if (inst.op != Op::BufferLoad && inst.op != Op::BufferStore) return false;
    const ResourceInfo& resource = kernel_.resource(inst);
    const Value* scalar = inst.op == Op::BufferLoad ? inst.result() : inst.operands[kData];
    return resource.kind == ResourceKind::StructuredBuffer && !resource.coherent && inst.operands[2]->isConstant() &&
           byteSize(scalar->type) == 4 && endWord(inst) * 4 <= resource.element.size;
  }

  bool absorbLoad(Inst& earlier, Inst& load) {
    const uint64_t first = std::min(firstWord(earlier), firstWord(load));
    const uint64_t end = std::max(endWord(earlier), endWord(load));
    if (end - first > kMaxWords) return false;
    Values words(end - first);
    std::ranges::copy(earlier.results, words.begin() + static_cast<ptrdiff_t>(firstWord(earlier) - first));
    for (size_t i = 0; i < load.results.size(); ++i) {
      const Value* word = words[firstWord(load) - first + i];
      if (word != nullptr && !gaps_.contains(word) && word->type != load.results[i]->type) return false;
    }
    for (size_t i = 0; i < load.results.size(); ++i) {
      Value*& word = words[firstWord(load) - first + i];
      if (word != nullptr && !gaps_.contains(word)) {
        renamed_[load.results[i]] = word;
      } else {
        word = load.results[i];
        word->def = &earlier;
      }
    }
    for (Value*& word : words) {
      if (word == nullptr) gaps_.insert(word = kernel_.newValue(Type::I32, &earlier));
    }
    earlier.results = std::move(words);
    earlier.operands[2] = kernel_.constant(Type::I32, first * 4);
    absorbed_[load.id] = true;
    return true;
  }

  /// The earlier store sinks into the later.
  void absorbStore(Inst& earlier, Inst& store) {
    const uint64_t first = std::min(firstWord(earlier), firstWord(store));
    const uint64_t end = std::max(endWord(earlier), endWord(store));
    if (end - first > kMaxWords) return;
    Values words(end - first, kernel_.constant(Type::I32, 0));
    uint64_t gaps = (uint64_t{1} << words.size()) - 1;
    for (const Inst* part : {&earlier, &store}) {
      for (size_t i = 0; i + kData < part->operands.size(); ++i) {
        if ((part->immediate >> i & 1) != 0) continue;
        words[firstWord(*part) - first + i] = part->operands[kData + i];
        gaps &= ~(uint64_t{1} << (firstWord(*part) - first + i));
      }
    }
    store.operands.resize(kData);
    store.operands.insert(store.operands.end(), words.begin(), words.end());
    store.operands[2] = kernel_.constant(Type::I32, first * 4);
    store.immediate = static_cast<uint32_t>(gaps);
    absorbed_[earlier.id] = true;
  }

  Kernel& kernel_;
  std::vector<bool> absorbed_ = std::vector<bool>(kernel_.instCount());
  std::unordered_set<const Value*> gaps_;
  std::unordered_map<const Value*, Value*> renamed_;
};

bool keepsBits(Op op) { return op == Op::Select || op == Op::Bitcast || op == Op::FNeg || op == Op::FAbs; }

Value* flushed(Builder& b, Value* value) {
  Value* sign = b(Op::And, b.convert(Op::Bitcast, Type::I32, value), b.u32(1U << 31));
  return b(Op::Select, b(Op::FLt, b(Op::FAbs, value), b.f32(FLT_MIN)), b.convert(Op::Bitcast, Type::F32, sign), value);
}

}  // namespace

void liftSurvivingArms(Kernel& kernel) {
  std::vector<uint32_t> exits(kernel.instCount());
  ir::walk(kernel.body(), [&](const Inst& inst) {
    if (inst.op == Op::Break) ++exits[inst.target->id];
  });
  Rebuilder(kernel, [&](Rebuilder& rebuilder, Builder& b, Inst& inst) {
    b.append(&inst);
    if (inst.op != Op::If || exits[inst.id] != 1) return;
    for (Region& arm : inst.regions) {
      Inst* exit = arm.back();
      if (exit->target != &inst) continue;
      std::for_each(arm.begin(), arm.end() - 1, [&](Inst* lifted) { b.append(lifted); });
      for (size_t i = 0; i < inst.results.size(); ++i) rebuilder.rename(inst.results[i], exit->operands[i]);
      inst.results.clear();
      exit->operands.clear();
      arm = {exit};
    }
  });
}

bool splitMixedExits(Kernel& kernel, const Uniformity& uniformity) {
  bool changed = false;
  Rebuilder(kernel, [&](Rebuilder&, Builder& b, Inst& inst) {
    for (size_t arm = 0; inst.op == Op::If && arm < 2; ++arm) {
      const Inst& exit = *inst.regions[arm].front();
      if (exit.op != Op::Break || exit.target == &inst) continue;
      while (isFrom(inst.operands[0], arm == 0 ? Op::Or : Op::And) && uniformity.varies(inst.operands[0])) {
        const Values& sides = inst.operands[0]->def->operands;
        const size_t uniform = uniformity.varies(sides[0]) ? 1 : 0;
        if (uniformity.varies(sides[uniform])) break;
        b.exitIf(arm == 0 ? sides[uniform] : b(Op::Not, sides[uniform]), exit.target, exit.operands);
        inst.operands[0] = sides[1 - uniform];
        changed = true;
      }
    }
    b.append(&inst);
  });
  return changed;
}

void hoistArrayLoads(Kernel& kernel, unsigned mostLoads) {
  Rebuilder(kernel, [&](Rebuilder&, Builder& b, Inst& loop) {
    const auto nests = [&](const Inst& inst) {
      return inst.op == Op::Barrier || (inst.op == Op::Loop && &inst != &loop);
    };
    if (loop.op != Op::Loop || contains(loop, nests)) return b.append(&loop);
    std::unordered_set<const Inst*> inside;
    std::unordered_set<uint32_t> written;
    walk(loop, [&](const Inst& inst) {
      inside.insert(&inst);
      if (has(inst.op, kVariable) && has(inst.op, kWrites)) written.insert(inst.object);
    });
    size_t hoisted = 0;
    std::erase_if(loop.regions[0], [&](Inst* inst) {
      if (inst->op != Op::Load || written.contains(inst->object) || inside.contains(inst->operands[0]->def))
        return false;
      if (loop.immediate != kBoundedLoop || (hoisted += inst->results.size()) > mostLoads) return false;
      b.append(inst);
      return true;
    });
    b.append(&loop);
  });
}

void yieldInPollingLoops(Kernel& kernel) {
  const auto isShared = [&](const Inst& inst) { return isIn(kernel, inst, Space::GroupShared); };
  ir::walk(kernel.body(), [&](Inst& loop) {
    // A loop that carries nothing and writes nothing can end only through what another thread does.
    if (loop.op != Op::Loop || !loop.parameters.empty() || loop.regions[0].back()->op != Op::Continue) return;
    if (!contains(loop, isShared) || contains(loop, isGroupSync)) return;
    if (contains(loop, [](const Inst& inst) { return inst.op == Op::Store; })) return;
    Inst* barrier = kernel.newInst(Op::Barrier, loop.location);
    barrier->immediate = kSyncGroup;
    loop.regions[0].insert(loop.regions[0].end() - 1, barrier);
  });
}

void mergeFieldAccesses(Kernel& kernel) { FieldMerger(kernel).merge(kernel.body()); }

bool serialiseDescriptorChoices(Kernel& kernel, const Uniformity& uniformity) {
  const size_t analysed = kernel.valueCount();
  bool changed = false;
  Rebuilder(kernel, [&](Rebuilder& rebuilder, Builder& b, Inst& inst) {
    std::vector<size_t> choices;
    if (has(inst.op, kResource)) choices.push_back(0);
    if (inst.op == Op::TexelLoad) choices.push_back(4);
    if (inst.op == Op::TextureSize) choices.push_back(1);
    std::erase_if(choices,
                  [&](size_t i) { return inst.operands[i]->id < analysed && !uniformity.varies(inst.operands[i]); });
    if (choices.empty()) return b.append(&inst);
    changed = true;
    const Inst* loop = b.loop({}, [&](Inst* self) {
      Value* served = b.boolean(true);
      for (size_t i : choices) {
        Value* own = std::exchange(inst.operands[i], b(Op::WaveFirst, inst.operands[i]));
        served = b(Op::And, served, b(Op::IEq, own, inst.operands[i]));
      }
      b.when(served, [&] {
        b.append(&inst);
        b.exit(self, inst.results);
      });
      return Values{};
    });
    for (size_t i = 0; i < inst.results.size(); ++i) rebuilder.rename(inst.results[i], loop->results[i]);
  });
  return changed;
}

bool flushDenormalsInCode(Kernel& kernel) {
  const auto computes = [](const Inst& inst) { return isArithmetic(inst.op) && !keepsBits(inst.op); };
  const auto isDouble = [](const Value* value) { return value->type == Type::F64; };
  if (!contains(*kernel.root, [&](const Inst& inst) {
        return (computes(inst) || has(inst.op, kWave)) &&
               (std::ranges::any_of(inst.operands, isDouble) || std::ranges::any_of(inst.results, isDouble));
      })) {
    return false;
  }
  std::unordered_set<const Value*> clean;
  Rebuilder(kernel, [&](Rebuilder& rebuilder, Builder& b, Inst& inst) {
    if (!computes(inst)) return b.append(&inst);
    for (Value*& operand : inst.operands) {
      if (operand->type == Type::F32 && !clean.contains(operand)) operand = flushed(b, operand);
    }
    b.append(&inst);
    if (inst.result()->type != Type::F32) return;
    Value* result = flushed(b, inst.result());
    clean.insert(result);
    rebuilder.rename(inst.result(), result);
  });
  return true;
}

}  // namespace wavelane::cpu
