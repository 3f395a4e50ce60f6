// The parts of a load, a store or an atomic.
#pragma once

#include <algorithm>
#include <span>

#include "ir/ir.h"

namespace wavelane::interp {

/// How many operands say where. 0 for any other instruction.
constexpr uint32_t addressOperands(ir::Op op) {
  using enum ir::Op;
  switch (op) {
    case Load:
    case Store:
    case Atomic: return 1;
    case BufferLoad:
    case BufferStore:
    case BufferAtomic: return 3;
    case TexelStore:
    case TextureAtomic: return 4;
    case TexelLoad: return 5;
    default: return 0;
  }
}

/// The values that it stores, or gives.
inline std::span<ir::Value* const> dataOf(const ir::Inst& inst) {
  return inst.results.empty() ? std::span(inst.operands).subspan(addressOperands(inst.op)) : std::span(inst.results);
}

inline uint32_t accessBytes(const ir::Inst& inst) {
  if (inst.op == ir::Op::TexelLoad || inst.op == ir::Op::TexelStore) return inst.immediate;
  return static_cast<uint32_t>(dataOf(inst).size()) * byteSize(dataOf(inst)[0]->type);
}

/// A bit for each of the `count` bytes from `first` on. An access has at most 32.
constexpr uint32_t byteMask(size_t first, size_t count) {
  return static_cast<uint32_t>(((uint64_t{1} << count) - 1) << first);
}

/// The bytes of an access that one of its values takes.
inline uint32_t bytesOfValue(const ir::Inst& inst, size_t index) {
  const size_t size = accessBytes(inst) / dataOf(inst).size();
  return byteMask(index * size, size);
}

/// What a buffer's byte offset must be a multiple of.
inline uint32_t accessAlignment(const ir::Inst& inst) { return std::min(byteSize(dataOf(inst)[0]->type), 4U); }

}  // namespace wavelane::interp
