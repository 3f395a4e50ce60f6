#include "front/hlsl/parse/cursor.h"

#include <algorithm>
#include <utility>

#include "front/hlsl/failure.h"
#include "front/hlsl/parse/brackets.h"
#include "front/hlsl/preprocess/lexer.h"

namespace wavelane::hlsl {
namespace {

constexpr std::string_view kReserved[] = {"break",       "case",    "cbuffer", "class", "const",   "continue",
                                          "default",     "discard", "do",      "else",  "false",   "for",
                                          "groupshared", "if",      "in",      "inout", "out",     "return",
                                          "static",      "struct",  "switch",  "true",  "typedef", "while"};

int bracketStep(const Token& token) {
  if (token.kind != Token::Kind::Punctuator) return 0;
  if (token.is("(") || token.is("[") || token.is("{")) return 1;
  return token.is(")") || token.is("]") || token.is("}") ? -1 : 0;
}

}  // namespace

bool isReserved(const Token& token) { return std::ranges::binary_search(kReserved, token.text()); }

const Token* Cursor::tokensOf(std::string text, Location location) {
  Lexer lexer(names_.keep(std::move(text)), {}, names_, diagnostics_);
  Tokens& tokens = madeTokens_.emplace_back(lexer.rest());
  tokens.push_back(lexer.next());
  for (Token& token : tokens) token.location = location;
  return tokens.data();
}

const Token& Cursor::peek(size_t ahead) const {
  const Token* token = at;
  for (; ahead > 0 && !token->isEnd(); --ahead) ++token;
  return *token;
}

const Token& Cursor::take() {
  if (++taken_ > kMaxParsedTokens)
    exceed(peek().location, "with its templates, the source has more than {} tokens", kMaxParsedTokens);
  const Token& token = *at;
  if (!token.isEnd()) ++at;
  return token;
}

bool Cursor::accept(std::string_view text) {
  if (!at->is(text)) return false;
  take();
  return true;
}

void Cursor::unexpected(std::string_view wanted) const {
  const Token& token = peek();
  if (token.isEnd()) fail(diag::Syntax, token.location, "expected {}, but the file ends", wanted);
  if (token.kind != Token::Kind::Stray)
    fail(diag::Syntax, token.location, "expected {}, not '{}'", wanted, token.text());
  if (token.is("\"") || token.is("'")) fail(diag::InvalidToken, token.location, "this quote is never closed");
  const auto byte = static_cast<uint8_t>(token.text()[0]);
  const bool printable = (byte > ' ' && byte < 0x7F) || (byte > 0xC1 && token.text().size() > 1);
  fail(diag::InvalidToken, token.location, "stray {} in the code",
       printable ? fmt::format("'{}'", token.text()) : fmt::format("byte {:#04x}", byte));
}

const Token& Cursor::expect(std::string_view text) {
  if (peek().is(text)) return take();
  // What is missing at the end of a line is shown there, not on the next.
  if (peek().startsLine && text == ";" && peek().kind != Token::Kind::Stray) {
    const Token& last = previous();
    fail(diag::Syntax, last.location, "expected ';' after '{}'", last.text());
  }
  unexpected(fmt::format("'{}'", text));
}

const Token& Cursor::expectName(std::string_view what) {
  if (!peek().isWord() || isReserved(peek())) unexpected(what);
  return take();
}

Depth Cursor::nest() {
  if (depth_ >= kMaxNesting) exceedNesting(peek().location);
  return Depth(depth_);
}

void Cursor::skipBrackets() {
  const Token& open = take();
  for (int depth = 1; depth > 0; depth += bracketStep(take())) {
    if (peek().isEnd()) fail(diag::Syntax, open.location, "this '{}' is never closed", open.text());
  }
}

void Cursor::skipUntil(std::string_view stops) {
  while (peek().text().size() != 1 || stops.find(peek().text()[0]) == std::string_view::npos) {
    if (peek().isEnd() || bracketStep(peek()) < 0) unexpected(fmt::format("'{}'", stops[0]));
    if (bracketStep(peek()) > 0) {
      skipBrackets();
    } else {
      take();
    }
  }
}

void Cursor::skipStatement() {
  int braces = 0;
  bool inForHead = false;
  while (!peek().isEnd() && (braces > 0 || !peek().is("}"))) {
    const Token& token = take();
    if (braces == 0) token.name->doubtful = true;
    inForHead = token.is("for") || (inForHead && !token.is("{") && !(token.is(")") && peek().startsLine));
    if (token.is("{")) ++braces;
    if (token.is("}")) --braces;
    if (braces == 0 && ((token.is(";") && !inForHead) || (token.is("}") && !peek().is(";") && !peek().is(",")))) return;
  }
}

void Cursor::skipTemplateArgument() {
  for (Brackets brackets; brackets.open() || (!peek().is(",") && !peek().is(">")); brackets.pass(take())) {
    if (peek().isEnd() || peek().is(";")) unexpected("'>'");
  }
}

void Cursor::skipTemplateArguments() {
  expect("<");
  do {
    skipTemplateArgument();
  } while (accept(","));
  expect(">");
}

}  // namespace wavelane::hlsl
