// The parts of a load, a store or an atomic.
#pragma once

#include <algorithm>
#include <span>

#include "ir/ir.h"
#include "ir/signature.h"

namespace wavelane::interp {

/// How many operands say where. 0 for any other instruction.
inline uint32_t addressOperands(ir::Op op) {
  if (hasOperand(op, ir::Role::Data)) return positionOf(op, ir::Role::Data);
  return ir::isOneOf(op, {ir::Op::Load, ir::Op::BufferLoad, ir::Op::TexelLoad}) ? ir::operandCount(op) : 0;
}

inline bool isPlainLoad(const ir::Inst& access) { return !has(access.op, ir::kWrites); }

/// The values that it stores, or gives.
inline std::span<ir::Value* const> dataOf(const ir::Inst& inst) {
  return inst.results.empty() ? inst.data() : std::span(inst.results);
}

inline uint32_t accessBytes(const ir::Inst& inst) {
  if (inst.op == ir::Op::TexelLoad || inst.op == ir::Op::TexelStore) return inst.texelBytes();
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
