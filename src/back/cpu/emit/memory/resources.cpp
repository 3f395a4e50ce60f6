#include "back/cpu/emit/memory/resources.h"

#include "back/cpu/emit/arithmetic.h"
#include "back/cpu/wave/queries.h"
#include "back/host.h"

namespace wavelane::cpu {
namespace {

using host::Binding;
using host::Descriptor;
using host::Mip;
using ir::Op;
using ir::Role;
using ir::Type;

constexpr size_t kMips = offsetof(Descriptor, mips);

bool isTexel(Op op) { return op == Op::TexelLoad || op == Op::TexelStore; }

bool isBatched(const WaveForm& form, const ir::Inst& inst, bool asReduction) {
  return std::ranges::any_of(form.batches, [&](const Batch& batch) {
    return batch.resource == inst.object && (batch.kind == Batch::Kind::Reduce) == asReduction;
  });
}

}  // namespace

Val Resources::descriptor(uint32_t resource, Val arrayIndex) {
  const auto member = [&](size_t offset, llvm::Type* type) {
    return l_.loadFixed(type, l_.CreateConstGEP1_64(l_.getInt8Ty(), bindings_, resource * sizeof(Binding) + offset));
  };
  Val first = member(offsetof(Binding, descriptors), l_.getPtrTy());
  Val bound = l_.CreateICmpULT(arrayIndex, member(offsetof(Binding, count), l_.getInt32Ty()));
  Val own =
      l_.CreatePtrAdd(first, l_.CreateMul(l_.CreateZExt(arrayIndex, l_.getInt64Ty()), l_.getInt64(sizeof(Descriptor))));
  return l_.CreateSelect(bound, own, zeros_);
}

Val Resources::field(uint32_t resource, const Term& arrayIndex, size_t offset, llvm::Type* type, const Term& mip) {
  const auto load = [&] {
    Val level = l_.CreateSelect(l_.CreateICmpULT(l_.scalarOf(mip), l_.getInt32(host::kMaxMips)), l_.scalarOf(mip),
                                l_.getInt32(host::kMaxMips));
    Val distance = l_.CreateAdd(l_.CreateMul(level, l_.getInt32(sizeof(Mip))), l_.getInt32(offset));
    return l_.loadFixed(type, l_.CreatePtrAdd(descriptor(resource, l_.scalarOf(arrayIndex)), distance));
  };
  if (!mip.isNumber()) return load();
  // Any index is safe, so the field is read as soon as its index is known. That keeps it out of inner loops.
  Val& value = fields_[{arrayIndex.scalar, {resource, arrayIndex.offset, mip.offset, offset}}];
  if (value != nullptr) return value;
  auto* index = llvm::dyn_cast_or_null<llvm::Instruction>(arrayIndex.scalar);
  if (index == nullptr) {
    value = l_.atEntry(load);
    return value;
  }
  const llvm::IRBuilderBase::InsertPointGuard guard(l_);
  llvm::BasicBlock* block = index->getParent();
  l_.SetInsertPoint(block,
                    llvm::isa<llvm::PHINode>(index) ? block->getFirstInsertionPt() : std::next(index->getIterator()));
  value = load();
  return value;
}

Site Resources::site(const ir::Inst& inst, const Operands& operands, const analysis::Range& offsetRange) {
  const ResourceInfo& resource = form_.kernel.resource(inst);
  Site site;
  site.base = field(inst.object, operands[Role::ArrayIndex], offsetof(Descriptor, data), l_.getPtrTy());
  site.count = inst.results.empty() ? inst.data().size() : inst.results.size();
  site.bytes = isTexel(inst.op) ? std::min(inst.texelBytes(), 4U) : byteSize(inst.payload()[0]->type);
  site.owned = isBatched(form_, inst, true);
  site.coherent = resource.coherent;
  site.gaps = inst.op == Op::BufferStore ? inst.gaps() : 0;
  site.prefetched = form_.staged && isTexel(inst.op);
  return ir::isPlainBuffer(resource.kind) ? bufferSite(inst, operands, site, offsetRange)
                                          : textureSite(inst, operands, site);
}

Site Resources::bufferSite(const ir::Inst& inst, const Operands& operands, Site site,
                           const analysis::Range& offsetRange) {
  const ResourceInfo& resource = form_.kernel.resource(inst);
  const uint32_t alignment = std::min(site.bytes, 4U);
  Term offset = operands[Role::Offset];
  if (analysis::knownAlignment(inst.offset()) < alignment)
    offset = emitArithmetic(l_, {Op::And, Type::I32, Type::I32}, {offset, Term{.offset = -alignment}});
  const bool withinDeclaration =
      offset.isUniform() && offsetRange.within(0, static_cast<double>(resource.element.size) - site.count * site.bytes);
  Val size = field(inst.object, operands[Role::ArrayIndex], offsetof(Descriptor, size), l_.getInt32Ty());
  Val limit = size;
  if (resource.kind == ResourceKind::StructuredBuffer) {
    limit = withinDeclaration ? nullptr : l_.getInt32(resource.element.size);
    site.axes.push_back({operands[Role::Element], size, l_.getInt32(resource.element.size)});
  } else if (isPaddedConstants(resource) && withinDeclaration) {
    limit = nullptr;
  }
  site.axes.push_back({offset, limit, l_.getInt32(1), true, true});
  return site;
}

Site Resources::textureSite(const ir::Inst& inst, const Operands& operands, Site site) {
  const Term mip = inst.op == Op::TexelLoad ? operands[Role::Mip] : Term{};
  const auto ofMip = [&](size_t offset) {
    return field(inst.object, operands[Role::ArrayIndex], kMips + offset, l_.getInt32Ty(), mip);
  };
  site.base = l_.CreatePtrAdd(site.base, ofMip(offsetof(Mip, offset)));
  const unsigned texelBytes = isTexel(inst.op) ? inst.texelBytes() : site.bytes;
  site.axes.push_back(
      {operands[Role::X], ofMip(offsetof(Mip, width)), l_.getInt32(texelBytes), site.count * site.bytes > texelBytes});
  // A mip that has any width has a first row and a first slice.
  const auto isZero = [](const Term& term) { return term.isNumber() && term.offset == 0; };
  if (!isZero(operands[Role::Y]))
    site.axes.push_back({operands[Role::Y], ofMip(offsetof(Mip, height)), ofMip(offsetof(Mip, rowPitch))});
  if (!isZero(operands[Role::Z]))
    site.axes.push_back({operands[Role::Z], ofMip(offsetof(Mip, depth)), ofMip(offsetof(Mip, slicePitch))});
  return site;
}

Site Resources::counterSite(const ir::Inst& inst, const Term& arrayIndex) {
  Val counter = field(inst.object, arrayIndex, offsetof(Descriptor, counter), l_.getPtrTy());
  Val spare = l_.newSlot(l_.getInt32Ty());
  l_.atEntry([&] { return l_.CreateStore(l_.getInt32(0), spare); });
  return {.base = l_.CreateSelect(l_.CreateIsNull(counter), spare, counter), .owned = isBatched(form_, inst, false)};
}

Vals Resources::sizes(const ir::Inst& inst, const Operands& operands) {
  const auto word = [&](size_t offset, const Term& mip = {}) {
    return field(inst.object, operands[Role::ArrayIndex], offset, l_.getInt32Ty(), mip);
  };
  if (inst.op == Op::BufferSize) return {word(offsetof(Descriptor, size))};
  return {word(kMips + offsetof(Mip, width), operands[Role::Mip]),
          word(kMips + offsetof(Mip, height), operands[Role::Mip]),
          word(kMips + offsetof(Mip, depth), operands[Role::Mip]), word(offsetof(Descriptor, mipCount))};
}

}  // namespace wavelane::cpu
