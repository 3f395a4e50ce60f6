#include <map>
#include <unordered_set>
#include <utility>

#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/rewrites.h"
#include "passes/rewrite.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

class FieldMerger {
 public:
  explicit FieldMerger(Kernel& kernel) : kernel_(kernel) {}

  void merge(Region& region) {
    std::map<Element, Inst*> loads;
    Inst* latestStore = nullptr;
    for (Inst* inst : region) {
      renamed_.apply(*inst);
      for (Region& nested : inst->regions) merge(nested);
      const bool orders = !inst->regions.empty() || ordersMemory(kernel_, *inst);
      if (orders || (has(inst->op, kResource) && has(inst->op, kWrites))) {
        std::erase_if(loads, [&](const auto& load) { return kernel_.resource(*load.second).writable; });
      }
      Inst* pending = latestStore;
      if (orders || (has(inst->op, kResource) && !has(inst->op, kPure) && kernel_.resource(*inst).writable))
        latestStore = nullptr;
      if (!isMergeable(*inst)) continue;
      if (inst->op == Op::BufferStore) {
        if (pending != nullptr && elementOf(*pending) == elementOf(*inst)) absorbStore(*pending, *inst);
        latestStore = inst;
      } else if (Inst*& earlier = loads[elementOf(*inst)]; earlier == nullptr || !absorbLoad(*earlier, *inst)) {
        earlier = inst;
      }
    }
    std::erase_if(region, [&](const Inst* inst) { return absorbed_[inst->id]; });
  }

 private:
  static constexpr uint64_t kMaxWords = 32;
  using Element = std::tuple<uint32_t, const Value*, const Value*>;

  static Element elementOf(const Inst& inst) { return {inst.object, inst.arrayIndex(), inst.element()}; }
  static uint64_t firstWord(const Inst& inst) { return inst.offset()->bits / 4; }
  static uint64_t endWord(const Inst& inst) { return firstWord(inst) + inst.payload().size(); }

  bool isMergeable(const Inst& inst) const {
    if (inst.op != Op::BufferLoad && inst.op != Op::BufferStore) return false;
    const ResourceInfo& resource = kernel_.resource(inst);
    const Value* scalar = inst.payload()[0];
    return resource.kind == ResourceKind::StructuredBuffer && !resource.coherent && inst.offset()->isConstant() &&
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
        renamed_.set(load.results[i], word);
      } else {
        word = load.results[i];
        word->def = &earlier;
      }
    }
    for (Value*& word : words) {
      if (word == nullptr) gaps_.insert(word = kernel_.newValue(Type::I32, &earlier));
    }
    earlier.results = std::move(words);
    earlier.setOperand(Role::Offset, kernel_.constant(Type::I32, first * 4));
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
      for (size_t i = 0; i < part->data().size(); ++i) {
        if ((part->gaps() >> i & 1) != 0) continue;
        words[firstWord(*part) - first + i] = part->data()[i];
        gaps &= ~(uint64_t{1} << (firstWord(*part) - first + i));
      }
    }
    store.operands.resize(store.address().size());
    store.operands.insert(store.operands.end(), words.begin(), words.end());
    store.setOperand(Role::Offset, kernel_.constant(Type::I32, first * 4));
    store.set(Immediate::Gaps, static_cast<uint32_t>(gaps));
    absorbed_[earlier.id] = true;
  }

  Kernel& kernel_;
  std::vector<bool> absorbed_ = std::vector<bool>(kernel_.instCount());
  std::unordered_set<const Value*> gaps_;
  passes::Substitution renamed_;
};

}  // namespace

void mergeTexelPairs(Kernel& kernel, const analysis::Ranges& ranges) {
  const auto mergeIn = [&](Region& region) {
    std::map<std::pair<uint32_t, Values>, Inst*> unpaired;
    std::erase_if(region, [&](Inst* inst) {
      // Texels of 16 bytes are loaded no faster in pairs.
      if (inst->op != Op::TexelLoad || inst->hint != Hint::Tap || inst->texelBytes() > 8) return false;
      if (inst->results.size() != (inst->texelBytes() + 3) / 4 || isWritten(kernel.resource(*inst))) return false;
      const Value* x = inst->x();
      if (isFrom(x, Op::IAdd) && x->def->b()->is(1)) {
        Values left = inst->operands;
        left[positionOf(Op::TexelLoad, Role::X)] = x->def->a();
        if (const auto found = unpaired.extract({inst->object, left})) {
          for (Value* result : inst->results) found.mapped()->results.emplace_back(result)->def = found.mapped();
          return true;
        }
      }
      // A pair that starts left of the picture would count as wholly outside it.
      if (ranges.ofOperand(*inst, Role::X).low >= 0) unpaired[{inst->object, inst->operands}] = inst;
      return false;
    });
  };
  walk(*kernel.root, [&](Inst& inst) { std::ranges::for_each(inst.regions, mergeIn); });
}

void mergeFieldAccesses(Kernel& kernel) { FieldMerger(kernel).merge(kernel.body()); }

}  // namespace wavelane::cpu
