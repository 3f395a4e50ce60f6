#include "front/zeta/lexer.h"

#include "support/diagnostic_kinds.h"

#include <fmt/core.h>

#include <algorithm>

namespace wavelane::zeta {
namespace {

/// Blanks, a byte-order mark, and the no-break and ideographic spaces of pasted text.
constexpr std::string_view kSpaces[] = {" ", "\t", "\n", "\r", "\f", "\xEF\xBB\xBF", "\xC2\xA0", "\xE3\x80\x80"};
constexpr size_t kMaxTokens = 4 << 20;
constexpr std::string_view kPunctuation = "+-*/%&|^!<>=.,;:()[]{}#";

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLetter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || (c & 0x80) != 0; }

class Lexer {
 public:
  Lexer(const SourceFile& file, Diagnostics& diagnostics) : file_(file), text_(file.text), diagnostics_(diagnostics) {}

  Token next() {
    while (skipSpace() || skipComment()) {
    }
    const size_t start = at_;
    const Token::Kind kind = scan();
    return {kind, text_.substr(start, at_ - start), file_.start + start};
  }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool sees(std::string_view word) const { return text_.substr(at_).starts_with(word); }
  bool seesSpace() const {
    return std::ranges::any_of(kSpaces, [&](std::string_view space) { return sees(space); });
  }
  bool skip(std::string_view word) {
    const bool seen = sees(word);
    if (seen) at_ += word.size();
    return seen;
  }
  bool skipSpace() {
    return std::ranges::any_of(kSpaces, [&](std::string_view space) { return skip(space); });
  }

  bool skipComment() {
    const size_t start = at_;
    if (skip("//")) {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    } else if (skip("/*")) {
      for (size_t depth = 1; depth != 0;) {
        if (at_ == text_.size())
          diagnostics_.fatal(diag::InvalidToken, file_.start + start, "this comment does not end");
        if (skip("/*")) {
          ++depth;
        } else if (skip("*/")) {
          --depth;
        } else {
          ++at_;
        }
      }
    }
    return at_ != start;
  }

  void skipWord() {
    while ((isLetter(peek()) || isDigit(peek())) && !seesSpace()) ++at_;
  }

  void skipNumber() {
    const bool hexadecimal = sees("0x");
    skipWord();
    // Not the dots of `1..2` or `1.max(x)`.
    if (peek() == '.' && peek(1) != '.' && !isLetter(peek(1))) {
      ++at_;
      skipWord();
    }
    if (!hexadecimal && (text_[at_ - 1] | 0x20) == 'e' && (skip("+") || skip("-"))) skipWord();
  }

  Token::Kind scan() {
    if (at_ == text_.size()) return Token::Kind::End;
    const char first = peek();
    if (isDigit(first)) {
      skipNumber();
      return Token::Kind::Number;
    }
    ++at_;
    if (isLetter(first) || (first == '\'' && isLetter(peek()))) {
      skipWord();
      return first == '\'' ? Token::Kind::Label : Token::Kind::Word;
    }
    if (kPunctuation.find(first) != std::string_view::npos) return Token::Kind::Punctuation;
    diagnostics_.fatal(
        diag::InvalidToken, file_.start + (at_ - 1),
        first > ' ' ? fmt::format("unexpected '{}'", first) : fmt::format("unexpected byte {:#04x}", int{first}));
  }

  const SourceFile& file_;
  std::string_view text_;
  Diagnostics& diagnostics_;
  size_t at_ = 0;
};

}  // namespace

std::vector<Token> tokenize(const SourceFile& file, Diagnostics& diagnostics) {
  Lexer lexer(file, diagnostics);
  std::vector<Token> tokens;
  do {
    tokens.push_back(lexer.next());
    if (tokens.size() > kMaxTokens)
      diagnostics.fatal(diag::Limit, tokens.back().location,
                        fmt::format("the source has more than {} tokens", kMaxTokens));
  } while (tokens.back().kind != Token::Kind::End);
  return tokens;
}

}  // namespace wavelane::zeta
