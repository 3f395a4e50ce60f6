#include "front/spirv/translate/specializations.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "ir/evaluate.h"
#include "support/diagnostics.h"
#include "support/text.h"

namespace wavelane::spirv_reader {
namespace {

std::optional<uint64_t> parseLiteral(std::string_view text, ir::Type type) {
  if (text == "true" || text == "false") text = text == "true" ? "1" : "0";
  // Hexadecimal gives a float's bits.
  if (isFloat(type) && !text.starts_with("0x")) {
    const auto real = parseAs<double>(text);
    return real ? std::optional(ir::floatBits(type, *real)) : std::nullopt;
  }
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const auto magnitude = text.starts_with("0x") ? parseAs<uint64_t>(text.substr(2), 16) : parseAs<uint64_t>(text);
  if (!magnitude || *magnitude > (negative ? allBits(type) / 2 + 1 : allBits(type))) return std::nullopt;
  return negative ? -*magnitude : *magnitude;
}

}  // namespace

uint64_t Specializations::valueOf(Id constant, ir::Type type, uint64_t own) {
  const std::optional<uint32_t> id = c_.annotations.find(constant, spv::DecorationSpecId);
  if (!id) return own;
  uint64_t bits = own;
  for (const std::string& key : {std::to_string(*id), c_.annotations.name(constant)}) {
    keys_.push_back(key);
    const auto given = c_.options.specializations.find(key);
    if (given == c_.options.specializations.end()) continue;
    const std::optional<uint64_t> parsed = parseLiteral(given->second, type);
    if (!parsed) c_.fail(fmt::format("the specialisation constant '{}' cannot hold '{}'", key, given->second));
    bits = *parsed;
  }
  return bits;
}

void Specializations::checkAllTaken() const {
  for (const auto& [name, value] : c_.options.specializations) {
    if (std::ranges::count(keys_, name) != 0) continue;
    c_.fail(fmt::format("there is no specialisation constant '{}'{}", name, suggestName(name, keys_)));
  }
}

}  // namespace wavelane::spirv_reader
