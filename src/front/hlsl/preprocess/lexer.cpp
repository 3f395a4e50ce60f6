#include "front/hlsl/preprocess/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <limits>
#include <utility>

#include "front/hlsl/bounds.h"
#include "support/diagnostic_kinds.h"
#include "support/text.h"

namespace wavelane::hlsl {
namespace {

using Kind = Token::Kind;

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$'; }
constexpr bool isNewline(char c) { return c == '\n' || c == '\r'; }
constexpr bool isAscii(char c) { return (c & 0x80) == 0; }
constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; }

/// The length of a backslash that joins two lines, or 0.
size_t spliceAt(const char* at) {
  if (*at != '\\') return 0;
  const char* end = at + 1;
  while (*end == ' ' || *end == '\t') ++end;
  if (!isNewline(*end)) return 0;
  return end - at + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
}

/// In Shift JIS and GBK, a character's second byte may be that of a backslash. Before a string's last quote, it is.
bool endsWideCharacter(const char* backslash) {
  return !isAscii(backslash[-1]) && backslash[1] == '"' && backslash[2 + std::strcspn(backslash + 2, "\"\r\n")] != '"';
}

/// The length of one of the spaces that code picks up from web pages and editors, or 0.
size_t wideSpaceAt(std::string_view text) {
  for (std::string_view space : {"\xC2\xA0", "\xA0", "\xE3\x80\x80", "\xEF\xBB\xBF", "\xE2\x80\xAF"}) {
    if (text.starts_with(space)) return space.size();
  }
  return text.size() > 2 && text.starts_with("\xE2\x80") && static_cast<uint8_t>(text[2]) <= 0x8D ? 3 : 0;
}

size_t punctuatorAt(const char* at) {
  const bool doubled = at[1] == at[0];
  const size_t withEquals = at[1] == '=' ? 2 : 1;
  switch (*at) {
    case '<':
    case '>': return doubled ? (at[2] == '=' ? 3 : 2) : withEquals;
    case '+':
    case '-':
    case '&':
    case '|': return doubled ? 2 : withEquals;
    case '*':
    case '/':
    case '%':
    case '^':
    case '!':
    case '=': return withEquals;
    case ':':
    case '#': return doubled ? 2 : 1;
    case '.': return doubled && at[2] == '.' ? 3 : 1;
    default: return std::string_view("(),;[]{}?~").find(*at) != std::string_view::npos ? 1 : 0;
  }
}

std::string withoutSplices(const char* at, const char* end) {
  std::string text;
  while (at < end) {
    const size_t splice = spliceAt(at);
    if (splice == 0) text += *at;
    at += std::max<size_t>(splice, 1);
  }
  return text;
}

/// Takes an escape off the front of a string's characters.
char takeEscape(std::string_view& rest) {
  const char letter = rest[1];
  const std::string_view digits = letter == 'x' ? rest.substr(2, 2) : rest.substr(1, 3);
  unsigned code = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, letter == 'x' ? 16 : 8);
  rest.remove_prefix(error == std::errc() ? end - rest.data() : 2);
  if (error == std::errc()) return static_cast<char>(code);
  const size_t named = std::string_view("abfnrtv").find(letter);
  return named != std::string_view::npos ? "\a\b\f\n\r\t\v"[named] : letter;
}

std::optional<Number> readFloat(std::string_view text, bool hex) {
  Number number{.isFloat = true};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number.real,
                                            hex ? std::chars_format::hex : std::chars_format::general);
  if (error == std::errc::invalid_argument) return std::nullopt;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (error == std::errc::result_out_of_range) number.real = text.find('-') == std::string_view::npos ? kInfinity : 0;
  number.suffix = inLowerCase(text.substr(end - text.data()));
  if (number.suffix.starts_with("#inf")) {
    number.real = kInfinity;
    number.suffix.erase(0, 4);
  }
  return number;
}

}  // namespace

Name*& Names::slotOf(std::string_view text) {
  uint32_t hash = 2166136261;
  for (char c : text) hash = (hash ^ static_cast<uint8_t>(c)) * 16777619;
  for (;; ++hash) {
    Name*& slot = slots_[hash & (slots_.size() - 1)];
    if (slot == nullptr || slot->text == text) return slot;
  }
}

Name* Names::intern(std::string_view text) {
  Name*& slot = slotOf(text);
  if (slot != nullptr) return slot;
  slot = &names_.emplace_back(Name{text});
  if (names_.size() * 2 > slots_.size()) {
    slots_.assign(slots_.size() * 4, nullptr);
    for (Name& name : names_) slotOf(name.text) = &name;
  }
  return &names_.back();
}

Lexer::Lexer(const std::string& text, Location start, Names& names, Diagnostics& diagnostics)
    : begin_(text.c_str()),
      at_(begin_),
      end_(begin_ + text.size()),
      start_(start),
      names_(&names),
      diagnostics_(&diagnostics) {}

void Lexer::skipLineComment() {
  while (at_ < end_ && !isNewline(*at_)) {
    // In Shift JIS and GBK, a character's second byte may be that of a backslash.
    at_ += *at_ == '\\' && isAscii(at_[-1]) ? std::max<size_t>(spliceAt(at_), 1) : 1;
  }
}

void Lexer::skipBlockComment() {
  const size_t close = std::string_view(at_, end_).find("*/", 2);
  if (close == std::string_view::npos)
    diagnostics_->fatal(diag::InvalidToken, start_ + (at_ - begin_), "this comment is never closed");
  at_ += close + 2;
}

void Lexer::skipSpace() {
  constexpr char kDosEndOfFile = 0x1A;
  for (;; followsSpace_ = true) {
    const char c = *at_;
    if (c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == kDosEndOfFile) {
      ++at_;
    } else if (isNewline(c)) {
      startsLine_ = true;
      ++at_;
    } else if (c == '/' && at_[1] == '/') {
      skipLineComment();
    } else if (c == '/' && at_[1] == '*') {
      skipBlockComment();
    } else if (const size_t length = isAscii(c) ? spliceAt(at_) : wideSpaceAt({at_, end_})) {
      at_ += length;
    } else {
      return;
    }
  }
}

void Lexer::scanWord(bool number) {
  for (++at_;;) {
    while (isLetter(*at_) || isDigit(*at_)) ++at_;
    const bool sign = *at_ == '+' || *at_ == '-';
    const bool infinity = *at_ == '#' && at_[-1] == '.' && at_[1] == 'I';
    if (number && (*at_ == '.' || infinity || (sign && (lower(at_[-1]) == 'e' || lower(at_[-1]) == 'p')))) {
      ++at_;
    } else if (const size_t splice = spliceAt(at_); splice != 0 && (isLetter(at_[splice]) || isDigit(at_[splice]))) {
      at_ += splice;
      spliced_ = true;
    } else {
      return;
    }
  }
}

bool Lexer::scanQuoted() {
  constexpr ptrdiff_t kLongestCharacter = 8;
  const char* limit = *at_ == '"' ? end_ : at_ + std::min(end_ - at_, kLongestCharacter);
  for (const char* end = at_ + 1; end < limit && !isNewline(*end);) {
    if (*end == *at_) {
      at_ = end + 1;
      return true;
    }
    const size_t splice = spliceAt(end);
    spliced_ |= splice != 0;
    end += splice != 0 ? splice : *end == '\\' && !endsWideCharacter(end) ? 2 : 1;
  }
  return false;
}

Kind Lexer::scan() {
  const char first = *at_;
  if (at_ == end_) return Kind::End;
  if (isLetter(first)) {
    scanWord(false);
    return Kind::Word;
  }
  if (isDigit(first) || (first == '.' && isDigit(at_[1]))) {
    const char* start = at_;
    scanWord(true);
    // A swizzle, as in `0.5.xx` and `1.xx`, and the sign in `0xE+1` are not part of the number.
    const std::string_view text(start, at_);
    const size_t dot = text.rfind('.');
    if (dot < text.size() - 1 && (text[dot + 1] == 'x' || text[dot + 1] == 'r')) at_ = start + dot;
    const size_t sign = text.find_first_of("+-");
    if (sign < text.size() && lower(text[1]) == 'x' && lower(text[sign - 1]) == 'e') at_ = start + sign;
    return Kind::Number;
  }
  if (const size_t length = punctuatorAt(at_)) {
    at_ += length;
    return Kind::Punctuator;
  }
  if ((first == '"' || first == '\'') && scanQuoted()) return first == '"' ? Kind::String : Kind::Character;
  ++at_;
  while (!isAscii(first) && (*at_ & 0xC0) == 0x80) ++at_;
  return Kind::Stray;
}

Token Lexer::next() {
  skipSpace();
  const char* start = at_;
  Token token{.kind = scan(),
              .startsLine = std::exchange(startsLine_, false),
              .followsSpace = std::exchange(followsSpace_, false),
              .location = start_ + (start - begin_)};
  token.name = spliced_ ? names_->intern(names_->keep(withoutSplices(start, at_))) : names_->intern({start, at_});
  spliced_ = false;
  return token;
}

Tokens Lexer::restOfLine() {
  Tokens tokens;
  for (skipSpace(); !startsLine_ && at_ != end_; skipSpace()) {
    tokens.push_back(next());
    if (tokens.size() > kMaxTokens)
      diagnostics_->fatal(diag::Limit, tokens[0].location,
                          fmt::format("this line has more than {} tokens", kMaxTokens));
  }
  return tokens;
}

Tokens Lexer::rest() {
  Tokens tokens;
  for (Token token = next(); !token.isEnd(); token = next()) tokens.push_back(token);
  return tokens;
}

std::optional<std::string_view> Lexer::headerName() {
  skipSpace();
  if (startsLine_ || (*at_ != '"' && *at_ != '<')) return std::nullopt;
  const std::string_view text(at_, end_);
  const size_t close = text.find_first_of(*at_ == '"' ? "\"\r\n" : ">\r\n", 1);
  if (close == std::string_view::npos || isNewline(text[close])) return std::nullopt;
  at_ += close + 1;
  return text.substr(0, close + 1);
}

std::string join(const Tokens& tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.followsSpace && !text.empty()) text += ' ';
    text += token.text();
  }
  return text;
}

std::string unquote(std::string_view quoted) {
  std::string text;
  for (std::string_view rest = quoted.substr(1, quoted.size() - 2); !rest.empty();) {
    const bool escaped = rest.size() > 1 && rest[0] == '\\';
    text += escaped ? takeEscape(rest) : rest[0];
    if (!escaped) rest.remove_prefix(1);
  }
  return text;
}

bool equalIgnoringCase(std::string_view a, std::string_view b) { return std::ranges::equal(a, b, {}, lower, lower); }

std::optional<Number> readNumber(std::string_view text) {
  const char prefix = text.size() > 2 && text[0] == '0' ? lower(text[1]) : '\0';
  const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : text.size() > 1 && text[0] == '0' ? 8 : 10;
  if (base == 16 || base == 2) text.remove_prefix(2);
  if (text.find_first_of(base == 16 ? ".pP" : ".eEfFhH") != std::string_view::npos) return readFloat(text, base == 16);
  Number number{.decimal = base == 10};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number.integer, base);
  number.suffix = inLowerCase(text.substr(end - text.data()));
  if (error != std::errc() || number.suffix.find_first_not_of("ul") != std::string::npos) return std::nullopt;
  return number;
}

}  // namespace wavelane::hlsl
