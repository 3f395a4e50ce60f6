#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "front/hlsl/preprocess/token.h"
#include "support/diagnostics.h"

namespace wavelane::hlsl {

/// Cuts text into preprocessing tokens. What belongs to no token is Stray, which matters only if it is parsed.
class Lexer {
 public:
  Lexer(const std::string& text, Location start, Names& names, Diagnostics& diagnostics);

  Token next();
  /// The tokens up to the end of the line, or of the text.
  Tokens restOfLine();
  Tokens rest();
  /// A `"file"` or `<file>` with its delimiters, if one is next on this line.
  std::optional<std::string_view> headerName();

 private:
  void skipSpace();
  void skipLineComment();
  void skipBlockComment();
  Token::Kind scan();
  void scanWord(bool number);
  bool scanQuoted();

  const char* begin_;
  const char* at_;
  const char* end_;
  Location start_;
  Names* names_;
  Diagnostics* diagnostics_;
  bool startsLine_ = true;
  bool followsSpace_ = false;
  bool spliced_ = false;
};

/// With one space wherever the source had any.
std::string join(const Tokens& tokens);

/// The characters between the quotes of a String or Character token, with escapes replaced.
std::string unquote(std::string_view quoted);

bool equalIgnoringCase(std::string_view a, std::string_view b);

struct Number {
  bool isFloat = false;
  bool decimal = true;
  uint64_t integer = 0;
  double real = 0;
  std::string suffix;  ///< In lower case.
};

/// Nothing for a malformed number, or an integer of over 64 bits.
std::optional<Number> readNumber(std::string_view text);

}  // namespace wavelane::hlsl
