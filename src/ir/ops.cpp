// Finds the roles and the immediates of ops.h in the table's signatures.
#include "ir/ops.h"

#include <array>
#include <stdexcept>
#include <utility>

#include "ir/signature.h"
#include "support/check.h"

namespace wavelane::ir {
namespace {

constexpr std::pair<std::string_view, Role> kRoles[] = {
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

constexpr uint8_t kAbsent = UINT8_MAX;

struct Row {
  std::array<uint8_t, std::size(kRoles)> positions;
  Immediate immediate;
};

constexpr Immediate immediateNamed(std::string_view wanted) {
  for (const auto& [name, immediate] : kImmediates) {
    if (name == wanted) return immediate;
  }
  throw std::invalid_argument("no such immediate in a signature");
}

constexpr Row rowOf(Op op) {
  const Signature& signature = signatureOf(op);
  Row row = {.immediate = immediateNamed(signature.immediate)};
  for (const auto& [name, role] : kRoles) {
    const size_t position = signature.operands.find(name);
    row.positions[static_cast<size_t>(role)] = position < signature.operands.count ? position : kAbsent;
  }
  return row;
}

constexpr Row kRows[] = {
#define OP(name, text, signature, traits) rowOf(Op::name),
#include "ir/ops.def"
#undef OP
};

uint8_t find(Op op, Role role) { return kRows[static_cast<size_t>(op)].positions[static_cast<size_t>(role)]; }

}  // namespace

bool hasOperand(Op op, Role role) { return find(op, role) != kAbsent; }

size_t positionOf(Op op, Role role) {
  require(hasOperand(op, role), "the operation has no such operand");
  return find(op, role);
}

Immediate immediateOf(Op op) { return kRows[static_cast<size_t>(op)].immediate; }

}  // namespace wavelane::ir
