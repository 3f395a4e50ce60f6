// Accesses to device memory. Each scalar goes through a pointer of its own type, which promises no more alignment than
// the IR does. A driver joins neighbours as far as its hardware allows.
#include "back/spirv/emit/memory.h"

namespace wavelane::spirv {
namespace {

using ir::Op;
using ir::Type;

class Access {
 public:
  Access(Function& function, const ir::Inst& inst) : f_(function), out_(function.out), inst_(inst) {
    out_.need(spv::CapabilityPhysicalStorageBufferAddresses);
    address_ = f_.id(inst.element());
    if (inst.offset()->is(0)) return;
    const Id offset = out_.value(spv::OpUConvert, out_.type(Type::I64), {f_.id(inst.offset())});
    address_ = out_.value(spv::OpIAdd, out_.type(Type::I64), {address_, offset});
  }

  Id load(Type type, uint32_t byte) {
    if (byteSize(type) == 8) {
      const Words words = {load(Type::I32, byte), load(Type::I32, byte + 4)};
      return out_.value(spv::OpBitcast, out_.type(type), {join(out_, out_.type(Type::I32, 2), words)});
    }
    return out_.value(spv::OpLoad, out_.type(type), {pointer(type, byte), operands(), byteSize(type)});
  }

  void store(Type type, uint32_t byte, Id value) {
    if (byteSize(type) == 8) {
      const Id pair = out_.value(spv::OpBitcast, out_.type(Type::I32, 2), {value});
      const Words words = split(out_, pair, out_.type(Type::I32), 2);
      store(Type::I32, byte, words[0]);
      return store(Type::I32, byte + 4, words[1]);
    }
    out_.statement(spv::OpStore, {pointer(type, byte), value, operands(), byteSize(type)});
  }

  void atomic(Type type) {
    if (type != Type::I16) return f_.emitAtomic(inst_, {pointer(type, 0), ir::scalarOf(type)}, spv::ScopeDevice);
    const Id u32 = out_.type(Type::I32);
    const Id low = out_.value(spv::OpUConvert, u32, {address_});
    const Id which = out_.value(spv::OpBitFieldUExtract, u32, {low, out_.u32(1), out_.u32(1)});
    address_ = out_.value(spv::OpBitwiseAnd, out_.type(Type::I64), {address_, out_.constant(Type::I64, ~uint64_t{3})});
    exchangeHalfOfWord(f_, inst_, pointer(Type::I32, 0), which);
  }

 private:
  Id pointer(Type type, uint32_t byte) {
    if (byteSize(type) == 1) out_.need(spv::CapabilityStorageBuffer8BitAccess);
    if (byteSize(type) == 2) out_.need(spv::CapabilityStorageBuffer16BitAccess);
    Id address = address_;
    if (byte != 0) address = out_.value(spv::OpIAdd, out_.type(Type::I64), {address, out_.constant(Type::I64, byte)});
    const Id ofType = out_.pointer(spv::StorageClassPhysicalStorageBuffer, out_.type(type));
    return out_.value(spv::OpConvertUToPtr, ofType, {address});
  }

  /// There is no variable to decorate as Coherent. A volatile access is coherent too.
  uint32_t operands() const {
    const uint32_t coherence = f_.kernel.resource(inst_).coherent ? spv::MemoryAccessVolatileMask : 0;
    return spv::MemoryAccessAlignedMask | coherence;
  }

  Function& f_;
  Assembler& out_;
  const ir::Inst& inst_;
  Id address_ = 0;
};

}  // namespace

void emitAccessByAddress(Function& function, const ir::Inst& inst) {
  Access access(function, inst);
  const std::span payload = inst.payload();
  const Type type = payload[0]->type;
  if (inst.op == Op::BufferAtomic) return access.atomic(type);
  for (uint32_t i = 0; i < payload.size(); ++i) {
    if (inst.op == Op::BufferLoad) {
      function.define(payload[i], access.load(type, i * byteSize(type)));
    } else {
      access.store(type, i * byteSize(type), function.id(payload[i]));
    }
  }
}

}  // namespace wavelane::spirv
