#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "front/hlsl/bounds.h"
#include "front/hlsl/preprocess/token.h"
#include "support/diagnostics.h"

namespace wavelane::hlsl {

/// Whether it is a keyword that can never be a name. Most of HLSL's can be.
bool isReserved(const Token& token);

/// A position in the preprocessed tokens. It never moves past the End token, and throws Failure for a token that is not
/// the one expected. It also keeps the counts that limit how long and how deeply the parser works.
class Cursor {
 public:
  Cursor(Names& names, Diagnostics& diagnostics) : names_(names), diagnostics_(diagnostics) {}

  /// The next token. Set it to go back.
  const Token* at = nullptr;

  const Token& peek(size_t ahead = 0) const;
  const Token& previous() const { return at[-1]; }
  const Token& take();
  /// Takes the next token if it is `text`.
  bool accept(std::string_view text);
  const Token& expect(std::string_view text);
  const Token& expectName(std::string_view what);
  [[noreturn]] void unexpected(std::string_view wanted) const;

  /// From an opening bracket to past the one that closes it.
  void skipBrackets();
  /// Up to one of the characters, outside brackets.
  void skipUntil(std::string_view stops);
  /// Past a statement or a declaration that has an error. Its names become doubtful.
  void skipStatement();
  /// Up to the `,` or `>` after it.
  void skipTemplateArgument();
  void skipTemplateArguments();

  /// Tokens that are in no file, all at one location.
  const Token* tokensOf(std::string text, Location location);

  /// Counts one level of recursion while the result lives.
  Depth nest();
  size_t depth() const { return depth_; }

 private:
  Names& names_;
  Diagnostics& diagnostics_;
  std::deque<Tokens> madeTokens_;
  size_t taken_ = 0;
  size_t depth_ = 0;
};

}  // namespace wavelane::hlsl
