#include "back/cpu/emit/instructions.h"

#include <llvm/IR/Module.h>

#include "back/cpu/emit/memory/atomics.h"
#include "back/cpu/emit/memory/chunks.h"
#include "back/cpu/emit/waves.h"
#include "back/cpu/wave/queries.h"
#include "ir/evaluate.h"
#include "support/check.h"

namespace wavelane::cpu {
namespace {

using ir::Inst;
using ir::Op;
using ir::Role;

size_t offsetInRun(const Inst& inst) {
  switch (inst.op) {
    case Op::RunEnd: return offsetof(Run, end);
    case Op::WaveIndex: return offsetof(Run, wave);
    case Op::GroupId: return offsetof(Run, first) + sizeof(uint32_t) * inst.axis();
    default: return offsetof(Run, groups) + sizeof(uint32_t) * inst.axis();
  }
}

}  // namespace

Instructions::Instructions(Lanes& lanes, KernelModule& module)
    : l_(lanes),
      module_(module),
      form_(module.form),
      ranges_(module.ranges),
      variables_(lanes, form_.kernel, module.placements, module.zeros),
      resources_(lanes, form_, lanes.function().getArg(kBindingsArgument), module.zeros) {}

const Terms& Instructions::operator[](const ir::Value* value) {
  Terms& terms = module_.terms[value->id];
  if (terms.empty() && value->isConstant()) terms = {l_.term(constantOf(l_, value->type, value->bits))};
  require(!terms.empty(), "a value is used before it is defined");
  return terms;
}

llvm::Type* Instructions::registerType(const ir::Value* value) const {
  llvm::Type* scalar = l_.scalarType(value->type);
  if (!form_.uniformity.varies(value)) return scalar;
  return value->type == ir::Type::Bool ? l_.maskType() : l_.vectorType(scalar);
}

Operation Instructions::operationOf(const Inst& inst) const {
  return {inst.op,
          inst.result()->type,
          inst.operandType(),
          inst.precise,
          {ranges_.ofOperand(inst, 0), ranges_.ofOperand(inst, 1)}};
}

Operands Instructions::operandsOf(const Inst& inst, unsigned index) {
  Operands operands = {inst.op};
  for (const ir::Value* operand : inst.operands) operands.terms.push_back(part((*this)[operand], index));
  return operands;
}

Variables::Access Instructions::accessOf(const Inst& inst, unsigned component, unsigned index, Val mask) {
  return {inst.object,
          inst.component() + component,
          index,
          part((*this)[inst.element()], index),
          ranges_.ofOperand(inst, Role::Element),
          mask};
}

analysis::Range Instructions::offsetRangeOf(const Inst& inst) const {
  return hasOperand(inst.op, Role::Offset) ? ranges_.ofOperand(inst, Role::Offset) : analysis::Range{};
}

Site Instructions::siteOf(const Inst& inst, unsigned index) {
  return resources_.site(inst, operandsOf(inst, index), offsetRangeOf(inst));
}

/// Adds the next register of a loaded value.
void Instructions::defineFromWord(const ir::Value* result, Val word) {
  llvm::Type* type = Lanes::like(word, l_.scalarType(result->type));
  module_.terms[result->id].push_back(l_.term(l_.CreateZExtOrBitCast(word, type)));
}

Val Instructions::launchValue(const Inst& inst) {
  const size_t offset = offsetInRun(inst);
  return l_.atEntry([&] {
    Val pointer = l_.CreateConstGEP1_64(l_.getInt8Ty(), l_.function().getArg(kRunArgument), offset);
    return l_.CreateLoad(l_.getInt32Ty(), pointer);
  });
}

Route Instructions::load(const Inst& inst, const Vals& masks) {
  Route worst = Route::Scalar;
  for (unsigned i = 0; i < partsOf(inst.result()); ++i) {
    if (inst.op == Op::Load) {
      for (unsigned c = 0; c < inst.results.size(); ++c) {
        worst = std::max(
            worst, variables_.load(accessOf(inst, c, i, masks[i]), module_.terms[inst.results[c]->id].emplace_back()));
      }
      continue;
    }
    Vals words;
    const Site site = siteOf(inst, i);
    const bool calls = module_.callsSubroutines && !site.isUniform();
    worst = std::max(worst, calls ? module_.subroutines.load(l_, site, masks[i], words)
                                  : emitLoad(l_, site, masks[i], module_.zeros, words));
    for (size_t c = 0; c < words.size(); ++c) defineFromWord(inst.results[c], words[c]);
  }
  return worst;
}

Route Instructions::store(const Inst& inst, const Vals& masks) {
  // Some lane is always active, so a store that is the same for all needs no mask.
  const bool perGroup = l_.layout.groups > 1 && isIn(form_.kernel, inst, ir::Space::GroupShared);
  const bool once =
      !form_.uniformity.anyVaries(inst.operands) && !perGroup && !isIn(form_.kernel, inst, ir::Space::Private);
  Route worst = Route::Scalar;
  for (unsigned i = 0; i < (once ? 1 : masks.size()); ++i) {
    Val mask = once ? l_.allOn() : masks[i];
    auto operands = operandsOf(inst, i).terms;
    if (inst.op == Op::Store) {
      for (unsigned c = 1; c < operands.size(); ++c)
        worst = std::max(worst, variables_.store(accessOf(inst, c - 1, i, mask), operands[c]));
      continue;
    }
    const Site site = siteOf(inst, i);
    if (inst.op == Op::TexelStore && site.bytes < 4) {
      Val word = l_.valueOf(operands.back());
      operands.back() = l_.term(l_.CreateTrunc(word, Lanes::like(word, l_.getIntNTy(site.bytes * 8))));
    }
    const auto counted = inst.op == Op::BufferStore ? counted_.find(inst.element()) : counted_.end();
    const bool appends = counted != counted_.end() && counted->second == masks && inst.offset()->isConstant();
    const auto data = llvm::ArrayRef(operands).take_back(site.count);
    const bool calls = module_.callsSubroutines && !site.isUniform();
    worst = std::max(worst, calls ? module_.subroutines.store(l_, site, mask, data)
                                  : (appends ? emitAppend : emitStore)(l_, site, mask, data));
  }
  return worst;
}

/// They all follow from the first member's address, as the others' may not have been computed yet.
llvm::SmallVector<Site, 4> Instructions::sitesOf(const Bundle& bundle, unsigned index, Val mask) {
  const Inst& first = *bundle.members.front().inst;
  llvm::SmallVector<Site, 4> sites;
  for (const auto& [inst, elements, bytes] : bundle.members) {
    if (has(first.op, ir::kVariable)) {
      Variables::Access access = accessOf(first, 0, index, mask);
      access.index.offset += elements;
      access.range = ranges_.ofOperand(*inst, Role::Element);
      sites.push_back(variables_.sharedSite(access));
      continue;
    }
    Operands operands = operandsOf(first, index);
    operands.terms[positionOf(first.op, Role::Element)].offset += elements;
    operands.terms[positionOf(first.op, Role::Offset)].offset += bytes;
    sites.push_back(resources_.site(*inst, operands, offsetRangeOf(*inst)));
  }
  return sites;
}

Route Instructions::bundled(const Bundle& bundle, const Vals& masks) {
  ir::Values payload;
  for (const Bundle::Member& member : bundle.members)
    payload.insert(payload.end(), member.inst->payload().begin(), member.inst->payload().end());
  Route worst = Route::Scalar;
  for (unsigned i = 0; i < masks.size(); ++i) {
    const llvm::SmallVector<Site, 4> sites = sitesOf(bundle, i, masks[i]);
    if (has(bundle.anchor()->op, ir::kWrites)) {
      llvm::SmallVector<Term, 16> values;
      for (const ir::Value* value : payload) values.push_back(part((*this)[value], i));
      worst = std::max(worst, emitChunkedStore(l_, sites, bundle.clusters[i], masks[i], values));
      continue;
    }
    Vals words;
    worst = std::max(worst, emitChunkedLoad(l_, sites, bundle.clusters[i], masks[i], module_.zeros, words));
    for (size_t c = 0; c < words.size(); ++c) defineFromWord(payload[c], words[c]);
  }
  return worst;
}

Route Instructions::atomic(const Inst& inst, const Vals& masks) {
  const bool counts = isCounting(inst);
  llvm::SmallVector<Site, 4> sites;
  for (unsigned i = 0; i < masks.size(); ++i) {
    if (i != 0 && (counts || (inst.op != Op::Atomic && !form_.uniformity.anyVaries(inst.address())))) {
      sites.push_back(sites.front());
    } else if (counts) {
      sites.push_back(resources_.counterSite(inst, (*this)[inst.arrayIndex()][0]));
    } else {
      sites.push_back(inst.op == Op::Atomic ? variables_.checkedSite(accessOf(inst, 0, i, masks[i])) : siteOf(inst, i));
    }
  }
  llvm::SmallVector<Terms, 2> operands;
  if (counts) operands.push_back({Term{.offset = inst.op == Op::Increment ? 1U : -1U}});
  for (const ir::Value* operand : std::span(inst.operands).subspan(inst.address().size()))
    operands.push_back((*this)[operand]);
  const Atomic atomic = {counts ? ir::Combine::Add : inst.combine, inst.result()->type, operands,
                         module_.uses[inst.result()->id] != 0};
  Terms& old = module_.terms[inst.result()->id];
  const Route route = emitAtomic(l_, atomic, sites, masks, module_.zeros, old);
  if (inst.op == Op::Increment) counted_[inst.result()] = masks;
  for (Term& term : old) term.offset -= inst.op == Op::Decrement ? 1 : 0;
  return route;
}

// One core runs a whole group, so only a fence for other groups needs an instruction. Direct3D's also keeps a coherent
// store before a later coherent load, which takes a full fence. Atomics are in that order anyway.
void Instructions::fence(const Inst& inst) {
  if (!fencesOtherGroups(inst)) return;
  using Order = llvm::AtomicOrdering;
  const bool bothWays = inst.barrier.acquire && inst.barrier.release;
  const bool isFull = bothWays && std::ranges::any_of(form_.kernel.entry.resources, &ResourceInfo::coherent);
  l_.CreateFence(isFull ? Order::SequentiallyConsistent : Order::AcquireRelease);
}

/// Emits an IAdd of a dot product that has no other use, and gives whether the instruction is one.
bool Instructions::extendDotSum(const Inst& inst) {
  const auto isDot = [&](const ir::Value* value) {
    return form_.uniformity.varies(value) && isOneOf(value->def->op, {Op::SDot4, Op::UDot4, Op::SUDot4}) &&
           module_.uses[value->id] == 1;
  };
  if (inst.op != Op::IAdd || !l_.target.byteDots || std::ranges::none_of(inst.operands, isDot)) return false;
  const auto with = [&](const DotSum& sum, const ir::Value* product, unsigned i) {
    const Operands factors = operandsOf(*product->def, i);
    return sum.add(l_, product->def->op, l_.vectorOf(factors.terms[0]), l_.vectorOf(factors.terms[1]));
  };
  const ir::Value* product = isDot(inst.b()) ? inst.b() : inst.a();
  const ir::Value* earlier = isDot(inst.b()) ? inst.a() : inst.b();
  for (unsigned i = 0; i < partsOf(inst.result()); ++i) {
    DotSum sum(l_);
    if (const auto known = dotSums_.find(earlier); known != dotSums_.end()) {
      sum = known->second[i];
    } else if (isDot(earlier)) {
      sum = with(sum, earlier, i);
    } else {
      sum = DotSum::startingAt(l_, l_.vectorOf(part((*this)[earlier], i)));
    }
    sum = with(sum, product, i);
    dotSums_[inst.result()].push_back(sum);
    module_.terms[inst.result()->id].push_back(l_.term(sum.total(l_)));
  }
  return true;
}

void Instructions::emit(const Inst& inst, const Vals& masks) {
  if (extendDotSum(inst)) return;
  if (isArithmetic(inst.op)) {
    const Operation operation = operationOf(inst);
    for (unsigned i = 0; i < partsOf(inst.result()); ++i)
      module_.terms[inst.result()->id].push_back(emitArithmetic(l_, operation, operandsOf(inst, i).terms));
    return;
  }
  if (has(inst.op, ir::kWave)) {
    llvm::SmallVector<Terms, 2> operands;
    for (const ir::Value* operand : inst.operands) operands.push_back((*this)[operand]);
    const auto results = emitWave(l_, inst, operands, masks);
    for (size_t i = 0; i < results.size(); ++i) define(inst.results[i], results[i]);
    return;
  }
  const Bundle* bundle = module_.bundles.of(inst);
  if (bundle != nullptr && bundle->anchor() != &inst) return;
  Route route = Route::Scalar;
  switch (inst.op) {
    case Op::Declare: break;
    case Op::GroupId:
    case Op::GroupCount:
    case Op::WaveIndex:
    case Op::RunEnd: define(inst.result(), {l_.term(launchValue(inst))}); break;
    case Op::BufferSize:
    case Op::TextureSize: {
      const Vals sizes = resources_.sizes(inst, operandsOf(inst, 0));
      for (size_t i = 0; i < inst.results.size(); ++i) define(inst.results[i], {l_.term(sizes[i])});
      break;
    }
    case Op::Barrier: fence(inst); break;
    case Op::Load:
    case Op::BufferLoad:
    case Op::TexelLoad: route = bundle != nullptr ? bundled(*bundle, masks) : load(inst, masks); break;
    case Op::Store:
    case Op::BufferStore:
    case Op::TexelStore: route = bundle != nullptr ? bundled(*bundle, masks) : store(inst, masks); break;
    default:
      require(has(inst.op, ir::kAtomic), "an operation reached the CPU's emitter without being lowered");
      route = atomic(inst, masks);
  }
  if (route >= Route::Guessed)
    module_.report.remarks.push_back({&inst, route == Route::Guessed ? Remark::Guessed : Remark::Scattered});
}

}  // namespace wavelane::cpu
