#include "support/underline.h"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace wavelane {
namespace {

constexpr size_t kContextBytes = 120;

/// A longer one comes before its prefixes.
constexpr std::string_view kLongPunctuators[] = {
    "<<=", ">>=", "..=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--",
    "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "::", "->", "##", "..", "/*"};

bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }
bool isDigit(char byte) { return byte >= '0' && byte <= '9'; }
bool isWordByte(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_'; }

template <class Predicate>
size_t skipWhile(std::string_view text, size_t from, Predicate predicate) {
  return std::find_if_not(text.begin() + from, text.end(), predicate) - text.begin();
}

/// With its fraction, exponent and suffix, but not the `..` of a range.
size_t numberLength(std::string_view text) {
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char byte = text[length];
    const bool isPoint = byte == '.' && !text.substr(length).starts_with("..");
    const bool followsExponent = (text[length - 1] == 'e' || text[length - 1] == 'E') && !text.starts_with("0x");
    if (!isWordByte(byte) && !isPoint && !(followsExponent && (byte == '+' || byte == '-'))) break;
  }
  return length;
}

/// With what it qualifies, as in `vk::binding`.
size_t nameLength(std::string_view text) {
  size_t length = skipWhile(text, 1, isWordByte);
  while (text.substr(length).starts_with("::") && length + 2 < text.size() && isWordByte(text[length + 2]))
    length = skipWhile(text, length + 2, isWordByte);
  return length;
}

/// A quote that is never closed is a token by itself.
size_t quotedLength(std::string_view text) {
  for (size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[0]) return at + 1;
  }
  return 1;
}

/// A Location says only where a token starts. Our languages all have C's tokens, so one rule finds where it ends.
size_t tokenLength(std::string_view text) {
  if (text.empty()) return 0;
  if (isDigit(text[0]) || (text[0] == '.' && text.size() > 1 && isDigit(text[1]))) return numberLength(text);
  if (isWordByte(text[0])) return nameLength(text);
  if (text[0] == '"' || text[0] == '\'') return quotedLength(text);
  for (const std::string_view punctuator : kLongPunctuators) {
    if (text.starts_with(punctuator)) return punctuator.size();
  }
  return skipWhile(text, 1, continuesCharacter);
}

size_t offsetInLine(const Position& at) { return std::min<size_t>(at.column - 1, at.lineText.size()); }
bool onOneLine(const Position& a, const Position& b) { return a.lineText.data() == b.lineText.data(); }

/// Whether `a` comes no later than `b`, in the same file.
bool isInOrder(const Position& a, const Position& b) {
  if (a.file != b.file || a.name != b.name) return false;
  return onOneLine(a, b) ? a.column <= b.column : a.lineText.data() < b.lineText.data() && a.line < b.line;
}

}  // namespace

Underline underlineOf(const SourceMap& sources, const Span& span) {
  const Position caret = sources.position(span.caret);
  if (caret.file == nullptr) return {};
  // Includes, macros and #line can take an end of the span elsewhere. It then stops at the caret's token.
  Position first = sources.position(span.first);
  Position last = sources.position(span.last);
  if (!isInOrder(first, caret)) first = caret;
  if (!isInOrder(caret, last)) last = caret;
  const size_t end = offsetInLine(last) + tokenLength(last.lineText.substr(offsetInLine(last)));
  return {.range = {first.line, first.column, last.line, std::max(static_cast<uint32_t>(end + 1), last.column)},
          .begin = onOneLine(first, caret) ? offsetInLine(first) : caret.lineText.find_first_not_of(" \t"),
          .end = onOneLine(last, caret) ? end : caret.lineText.size()};
}

std::string drawLine(const Position& caret, const Underline& underline) {
  const size_t at = offsetInLine(caret);
  const size_t shownBegin = at > kContextBytes ? at - kContextBytes : 0;
  const size_t shownEnd = std::min(at + kContextBytes, caret.lineText.size());
  std::string marks;
  for (size_t i = shownBegin; i < at; ++i) {
    const char byte = caret.lineText[i];
    if (continuesCharacter(byte)) continue;
    const bool underlined = i >= underline.begin && i < underline.end;
    const char mark = underlined ? '~' : ' ';
    // Only a tab is sure to be as wide as a tab.
    marks += byte == '\t' ? '\t' : mark;
  }
  marks += '^';
  for (size_t i = at + 1; i < std::min(underline.end, shownEnd); ++i) {
    if (!continuesCharacter(caret.lineText[i])) marks += '~';
  }
  return std::string(caret.lineText.substr(shownBegin, shownEnd - shownBegin)) + '\n' + marks + '\n';
}

}  // namespace wavelane
