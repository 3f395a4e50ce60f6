#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "support/check.h"

namespace wavelane::ir {

enum class Op : uint8_t {
#define OP(name, text, signature, traits) name,
#include "ir/ops.def"
#undef OP
};

enum Trait : uint32_t {
  kPure = 1 << 0,  ///< For one thread, the results depend only on the operands; it may move or vanish.
  kCommutative = 1 << 1,
  kPerThread = 1 << 2,  ///< Differs between threads though its operands do not.
  kReads = 1 << 3,
  kWrites = 1 << 4,  ///< Has an effect, so it stays even when its results are unused.
  kAtomic = 1 << 5,
  kVariable = 1 << 6,  ///< `object` indexes Kernel::variables.
  kResource = 1 << 7,  ///< `object` indexes the kernel's resources.
  kSampler = 1 << 8,   ///< So does `sampler`.
  kWave = 1 << 9,
  kConvergent = 1 << 10,  ///< Depends on which threads execute it, so it never moves into or out of a construct.
  kConstruct = 1 << 11,
  kTerminator = 1 << 12,
  kComputes = 1 << 13,  ///< Its one result follows from its operands' values alone, as meaning.h says.
  kDivides = 1 << 14,   ///< An integer division or remainder.
  kShifts = 1 << 15,
  kApproximate = 1 << 16,
  kConverts = 1 << 17,
  kWaveFormOnly = 1 << 18,
};

inline constexpr unsigned kArithmetic = kPure | kComputes;

struct OpInfo {
  std::string_view text;
  unsigned traits;
};

inline constexpr OpInfo kOps[] = {
#define OP(name, text, signature, traits) {text, traits},
#include "ir/ops.def"
#undef OP
};

constexpr const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }
/// Whether the operation has any of the traits.
constexpr bool has(Op op, unsigned traits) { return (info(op).traits & traits) != 0; }
constexpr bool isArithmetic(Op op) { return has(op, kComputes); }
constexpr bool isOneOf(Op op, std::initializer_list<Op> ops) { return std::ranges::find(ops, op) != ops.end(); }

/// The operands that several operations share, under the names that ops.def gives them.
enum class Role : uint8_t {
  A,
  B,
  IfTrue,
  IfFalse,
  Value,
  SamplerIndex,
  Condition,
  ArrayIndex,
  Element,
  Offset,
  X,
  Y,
  Z,
  Mip,
  Lane,
  Data
};
/// What an instruction's immediate may be, likewise.
enum class Immediate : uint8_t {
  None,
  Axis,
  Component,
  TexelBytes,
  Channel,
  Measures,
  ConstantIndex,
  Gaps,
  Shape,
  Waves,
  PollsResource,
  Bounded,
  ClusterSize,
};

namespace detail {

inline constexpr size_t kMostRoles = 32;
inline constexpr uint8_t kAbsent = UINT8_MAX;
/// By operation, and then by role.
extern const std::array<uint8_t, kMostRoles> kPositions[std::size(kOps)];

inline uint8_t find(Op op, Role role) { return kPositions[static_cast<size_t>(op)][static_cast<size_t>(role)]; }

}  // namespace detail

inline bool hasOperand(Op op, Role role) { return detail::find(op, role) != detail::kAbsent; }
/// The operation must have it.
inline size_t positionOf(Op op, Role role) {
  require(hasOperand(op, role), "the operation has no such operand");
  return detail::find(op, role);
}
Immediate immediateOf(Op op);

/// How an atomic, or a reduction or scan of a wave, combines values. Add, Mul, Min and Max serve floats too; for
/// integers Min and Max are signed.
enum class Combine : uint8_t { Add, Mul, Min, Max, UMin, UMax, And, Or, Xor, Exchange, CompareExchange };

constexpr bool exchanges(Combine combine) {
  return combine == Combine::Exchange || combine == Combine::CompareExchange;
}

}  // namespace wavelane::ir
