// Finds the roles and the immediates of ops.h in the table's signatures.
#include "ir/ops.h"

#include <array>
#include <stdexcept>
#include <utility>

#include "ir/signature.h"

namespace wavelane::ir {
namespace {

constexpr std::pair<std::string_view, Role> kRoles[] = {
    {"a", Role::A},
    {"b", Role::B},
    {"ifTrue", Role::IfTrue},
    {"ifFalse", Role::IfFalse},
    {"value", Role::Value},
    {"samplerIndex", Role::SamplerIndex},
    {"condition", Role::Condition},
    {"arrayIndex", Role::ArrayIndex},
    {"element", Role::Element},
    {"offset", Role::Offset},
    {"x", Role::X},
    {"y", Role::Y},
    {"z", Role::Z},
    {"mip", Role::Mip},
    {"lane", Role::Lane},
    {"data", Role::Data},
};

constexpr std::pair<std::string_view, Immediate> kImmediates[] = {
    {"", Immediate::None},
    {"axis", Immediate::Axis},
    {"component", Immediate::Component},
    {"texelBytes", Immediate::TexelBytes},
    {"channel", Immediate::Channel},
    {"measures", Immediate::Measures},
    {"constantIndex", Immediate::ConstantIndex},
    {"gaps", Immediate::Gaps},
    {"shape", Immediate::Shape},
    {"waves", Immediate::Waves},
    {"pollsResource", Immediate::PollsResource},
    {"bounded", Immediate::Bounded},
    {"clusterSize", Immediate::ClusterSize},
};

constexpr Immediate immediateNamed(std::string_view wanted) {
  for (const auto& [name, immediate] : kImmediates) {
    if (name == wanted) return immediate;
  }
  throw std::invalid_argument("no such immediate in a signature");
}

constexpr std::array<uint8_t, detail::kMostRoles> positionsIn(const Parameters& operands) {
  std::array<uint8_t, detail::kMostRoles> positions{};
  for (const auto& [name, role] : kRoles) {
    const size_t position = operands.find(name);
    positions[static_cast<size_t>(role)] = position < operands.count ? position : detail::kAbsent;
  }
  return positions;
}

constexpr Immediate kImmediateOfOp[] = {
#define OP(name, text, signature, traits) immediateNamed(signatureOf(Op::name).immediate),
#include "ir/ops.def"
#undef OP
};

}  // namespace

constinit const std::array<uint8_t, detail::kMostRoles> detail::kPositions[] = {
#define OP(name, text, signature, traits) positionsIn(signatureOf(Op::name).operands),
#include "ir/ops.def"
#undef OP
};

Immediate immediateOf(Op op) { return kImmediateOfOp[static_cast<size_t>(op)]; }

}  // namespace wavelane::ir
