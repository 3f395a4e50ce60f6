#include "back/cpu/wave/batching.h"

#include <optional>
#include <unordered_map>

#include "back/cpu/wave/queries.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

struct Access {
  const Inst* inst;
  const Region* region;
  bool inLoop;  ///< Or in a function, which may be called any number of times.
  bool byEveryThread;
};

void collect(const Region& region, bool inLoop, bool byEveryThread, std::vector<std::vector<Access>>& accesses) {
  for (const Inst* inst : region) {
    if (has(inst->op, kResource)) accesses[inst->object].push_back({inst, &region, inLoop, byEveryThread});
    for (const Region& nested : inst->regions)
      collect(nested, inLoop || inst->op == Op::Loop || inst->op == Op::Function, false, accesses);
    byEveryThread = byEveryThread && !(has(inst->op, kConstruct) && escapes(*inst));
  }
}

std::optional<Batch::Reduction> reductionOf(Combine combine) {
  switch (combine) {
    case Combine::Add: return Batch::Reduction::Add;
    case Combine::Min: return Batch::Reduction::Min;
    case Combine::Max: return Batch::Reduction::Max;
    case Combine::UMin: return Batch::Reduction::UMin;
    case Combine::UMax: return Batch::Reduction::UMax;
    case Combine::And: return Batch::Reduction::And;
    case Combine::Or: return Batch::Reduction::Or;
    case Combine::Xor: return Batch::Reduction::Xor;
    case Combine::Mul:
    case Combine::Exchange:
    case Combine::CompareExchange: break;
  }
  return {};
}

std::optional<Batch> asReduction(const std::vector<Access>& accesses, const std::vector<uint32_t>& uses) {
  std::optional<Batch::Reduction> reduction;
  for (const Access& access : accesses) {
    const Inst& inst = *access.inst;
    if (has(inst.op, kPure)) continue;
    if (inst.op != Op::BufferAtomic && inst.op != Op::TextureAtomic) return {};
    if (uses[inst.result()->id] != 0 || inst.result()->type != Type::I32) return {};
    const std::optional<Batch::Reduction> own = reductionOf(inst.combine);
    if (!own || (reduction && reduction != own)) return {};
    reduction = own;
  }
  if (!reduction) return {};
  return Batch{.kind = Batch::Kind::Reduce, .reduction = *reduction};
}

std::optional<Batch> asAppend(const std::vector<Access>& accesses, const std::vector<uint32_t>& uses, uint32_t stride) {
  struct Element {
    const Region* region;
    std::vector<bool> written;
    uint32_t stores = 0;
  };
  std::unordered_map<const Value*, Element> elements;
  for (const Access& access : accesses) {
    const Inst& inst = *access.inst;
    if (inst.op == Op::Increment && !access.inLoop) {
      elements[inst.result()] = {access.region, std::vector<bool>(stride)};
      continue;
    }
    if (inst.op != Op::BufferStore || !inst.offset()->isConstant()) return {};
    const auto element = elements.find(inst.element());
    if (element == elements.end() || element->second.region != access.region) return {};
    const uint64_t end = inst.offset()->bits + inst.data().size() * byteSize(inst.data()[0]->type);
    for (uint64_t byte = inst.offset()->bits; byte < std::min<uint64_t>(end, stride); ++byte)
      element->second.written[byte] = true;
    ++element->second.stores;
  }
  for (const auto& [index, element] : elements) {
    if (uses[index->id] != element.stores || std::ranges::count(element.written, false) != 0) return {};
    // A thread that left between taking its element and filling it would leave a gap with the old contents.
    const auto after = std::ranges::find(*element.region, index->def);
    if (std::any_of(after, element.region->end(),
                    [](const Inst* inst) { return !inst->regions.empty() && escapes(*inst); }))
      return {};
  }
  return Batch{.kind = Batch::Kind::Append, .perThread = static_cast<int32_t>(elements.size())};
}

std::optional<Batch> asReservation(const std::vector<Access>& accesses) {
  const auto counts = [](const Access& access) { return isCounting(*access.inst); };
  if (std::ranges::count_if(accesses, counts) != 1) return {};
  const Access& count = *std::ranges::find_if(accesses, counts);
  if (!count.byEveryThread) return {};
  return Batch{.kind = Batch::Kind::Reserve, .perThread = count.inst->op == Op::Increment ? 1 : -1};
}

}  // namespace

std::vector<Batch> findBatches(const Kernel& kernel) {
  if (contains(*kernel.root, fencesOtherGroups)) return {};
  const std::vector<uint32_t> uses = countUses(kernel);
  const bool seesOtherGroups = contains(*kernel.root, [&](const Inst& inst) {
    if (!has(inst.op, kResource) || !has(inst.op, kReads) || isCounting(inst)) return false;
    return has(inst.op, kAtomic) ? uses[inst.result()->id] != 0 : kernel.resource(inst).coherent;
  });
  std::vector<std::vector<Access>> accesses(kernel.entry.resources.size());
  collect(kernel.body(), false, true, accesses);

  std::vector<Batch> batches;
  for (uint32_t i = 0; i < accesses.size(); ++i) {
    const ResourceInfo& resource = kernel.entry.resources[i];
    if (accesses[i].empty() || resource.arraySize != 0 || resource.coherent) continue;
    std::optional<Batch> batch = asReduction(accesses[i], uses);
    if (!batch && !seesOtherGroups) batch = asReservation(accesses[i]);
    if (!batch && !seesOtherGroups) batch = asAppend(accesses[i], uses, resource.element.size);
    if (!batch) continue;
    batch->resource = i;
    batches.push_back(*batch);
  }
  return batches;
}

}  // namespace wavelane::cpu
