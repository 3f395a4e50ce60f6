#include "front/hlsl/parse/suffixes.h"

#include <algorithm>

#include "front/hlsl/parse/parser.h"
#include "front/hlsl/preprocess/lexer.h"
#include "support/text.h"

namespace wavelane::hlsl {
namespace {

using front::kRowBytes;

uint32_t offsetOfRow(uint32_t row, const Token& word) {
  if (row >= kMaxConstantBufferBytes / kRowBytes)
    fail(diag::InvalidLayout, word.location, "'{}' is past the end of a constant buffer", word.text());
  return row * kRowBytes;
}

char classOf(const Token& word) { return inLowerCase(word.text())[0]; }

/// Such as `cs` or `ps_5_0`.
bool isProfile(std::string_view text) {
  const bool isStage = text.size() >= 2 && text[1] == 's' && std::string_view("cpvghdma").find(text[0]) != text.npos;
  return (isStage && (text.size() == 2 || text[2] == '_')) || text.starts_with("lib") || text.starts_with("fx");
}

}  // namespace

Suffixes SuffixReader::read() {
  Suffixes result;
  while (in_.accept(":")) {
    const Token& word = in_.expectName("a semantic or a register");
    if (word.is("register")) {
      registerClause(result.placement);
    } else if (word.is("packoffset")) {
      result.packOffset = word.location;
      packOffsetClause(result.placement);
    } else if (in_.peek().is("(")) {
      in_.skipBrackets();
    } else {
      result.semantic = word;
    }
  }
  return result;
}

Suffixes SuffixReader::readLoose() {
  Suffixes result = read();
  if (result.packOffset)
    fail(diag::InvalidLayout, result.packOffset, "only a variable in a cbuffer or a tbuffer can have a packoffset");
  return result;
}

/// Takes the profile that may start a `register`, and says whether the clause holds. DXC takes no notice of it.
bool SuffixReader::registerProfile() {
  if (!isProfile(in_.peek().text()) || (!in_.peek(1).is(",") && !in_.peek(1).is("["))) return true;
  const Token& profile = in_.take();
  if (in_.peek().is("[")) in_.skipBrackets();
  in_.expect(",");
  const Dialect& dialect = program_.dialect;
  return !dialect.fxc || profile.is("cs") ||
         profile.is(fmt::format("cs_{}_{}", dialect.modelMajor, dialect.modelMinor));
}

/// The number in `t3`, `t` or `t3[1]`.
uint32_t SuffixReader::registerNumber(const Token& word) {
  std::string_view digits = word.text().substr(1);
  // In a constant's register, FXC stops at the first character that is not a digit.
  if (program_.dialect.fxc && classOf(word) == 'c') digits = digits.substr(0, digits.find_first_not_of("0123456789"));
  const std::optional<uint32_t> number = digits.empty() ? 0 : parseAs<uint32_t>(digits);
  if (!number || std::string_view("bcistu").find(classOf(word)) == std::string_view::npos)
    fail(diag::InvalidRegister, word.location, "'{}' is not a register, such as t0 or space1", word.text());
  if (!in_.accept("[")) return *number;
  const int64_t offset = check_.integerConstant(parser_.assignment(), "a register's offset");
  in_.expect("]");
  if (!program_.dialect.isDxc()) return *number + offset;
  if (offset != 0)
    diagnostics_.warning(diag::IgnoredRegisterOffset, word.location,
                         "with DXC's rules, the offset after a register is ignored");
  return *number;
}

void SuffixReader::registerClause(Placement& placement) {
  in_.expect("(");
  Placement forOtherStage;
  Placement& target = registerProfile() ? placement : forOtherStage;
  do {
    const Token& word = in_.expectName("a register");
    if (inLowerCase(word.text()).starts_with("space")) {
      const std::optional<uint32_t> space = parseAs<uint32_t>(word.text().substr(5));
      if (!space)
        fail(diag::InvalidRegister, word.location, "'{}' is not a register, such as t0 or space1", word.text());
      target.space = *space;
      continue;
    }
    const uint32_t number = registerNumber(word);
    if (classOf(word) != 'c') {
      target.slots[classOf(word)] = number;
    } else if (parser_.context().buffer == nullptr) {
      target.offset = offsetOfRow(number, word);
    }
  } while (in_.accept(","));
  in_.expect(")");
}

void SuffixReader::packOffsetClause(Placement& placement) {
  in_.expect("(");
  const Token& word = in_.expectName("a register");
  if (classOf(word) != 'c')
    fail(diag::InvalidLayout, word.location, "packoffset takes a row such as c0, not '{}'", word.text());
  placement.offset = offsetOfRow(registerNumber(word), word);
  if (in_.accept(".")) {
    const Token& component = in_.expectName("x, y, z or w");
    const size_t position = std::string_view("xyzwrgba").find(component.text()[0]);
    const bool isOne = component.text().find_first_not_of(component.text()[0]) == std::string_view::npos;
    if (position == std::string_view::npos || !isOne)
      fail(diag::InvalidLayout, component.location, "packoffset takes one component, not '{}'", component.text());
    *placement.offset += position % 4 * 4;
  }
  in_.expect(")");
}

}  // namespace wavelane::hlsl
