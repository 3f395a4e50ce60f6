#include "back/cpu/wave/batching.h"

#include <optional>
#include <unordered_map>

#include "back/cpu/wave/layout.h"
#include "back/cpu/wave/queries.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

struct Access {
  const Inst* inst;
  const Region* region;
  bool inLoop;
  bool byEveryThread;
};

void collect(const Region& region, bool inLoop, bool byEveryThread, std::vector<std::vector<Access>>& accesses) {
  for (const Inst* inst : region) {
    if (has(inst->op, kResource)) accesses[inst->object].push_back({inst, &region, inLoop, byEveryThread});
    for (const Region& nested : inst->regions) collect(nested, inLoop || inst->op == Op::Loop, false, accesses);
    byEveryThread = byEveryThread && !(has(inst->op, kConstruct) && escapes(*inst));
  }
}

bool isCounting(const Access& access) { return access.inst->op == Op::Increment || access.inst->op == Op::Decrement; }

std::optional<Batch> asReduction(const std::vector<Access>& accesses, const std::vector<uint32_t>& uses) {
  std::optional<Combine> combine;
  for (const Access& access : accesses) {
    const Inst& inst = *access.inst;
    if (has(inst.op, kPure)) continue;
    if (inst.op != Op::BufferAtomic && inst.op != Op::TextureAtomic) return {};
    if (uses[inst.result()->id] != 0 || inst.result()->type != Type::I32 || inst.combine >= Combine::Exchange)
      return {};
    if (combine.value_or(inst.combine) != inst.combine) return {};
    combine = inst.combine;
  }
  if (!combine) return {};
  return Batch{.kind = Batch::Kind::Reduce, .combine = *combine};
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
    if (inst.op != Op::BufferStore || !inst.operands[2]->isConstant()) return {};
    const auto element = elements.find(inst.operands[1]);
    if (element == elements.end() || element->second.region != access.region) return {};
    const uint64_t end = inst.operands[2]->bits + (inst.operands.size() - 3) * byteSize(inst.operands[3]->type);
    for (uint64_t byte = inst.operands[2]->bits; byte < std::min<uint64_t>(end, stride); ++byte)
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
  if (std::ranges::count_if(accesses, isCounting) != 1) return {};
  const Access& count = *std::ranges::find_if(accesses, isCounting);
  if (!count.byEveryThread) return {};
  return Batch{.kind = Batch::Kind::Reserve, .perThread = count.inst->op == Op::Increment ? 1 : -1};
}

}  // namespace

std::vector<Batch> findBatches(const Kernel& kernel) {
  if (mayWaitForGroups(kernel)) return {};
  const std::vector<uint32_t> uses = countUses(kernel);
  std::vector<std::vector<Access>> accesses(kernel.entry.resources.size());
  collect(kernel.body(), false, true, accesses);

  std::vector<Batch> batches;
  for (uint32_t i = 0; i < accesses.size(); ++i) {
    const ResourceInfo& resource = kernel.entry.resources[i];
    if (accesses[i].empty() || resource.arraySize != 0 || resource.coherent) continue;
    std::optional<Batch> batch = asReduction(accesses[i], uses);
    if (!batch) batch = asReservation(accesses[i]);
    if (!batch) batch = asAppend(accesses[i], uses, resource.element.size);
    if (!batch) continue;
    batch->resource = i;
    batches.push_back(*batch);
  }
  return batches;
}

}  // namespace wavelane::cpu
