#pragma once

#include <string_view>
#include <vector>

#include "support/diagnostics.h"

namespace wavelane::zeta {

/// Each punctuation character is a token, and the parser joins neighbours: `>>` may close two lists.
struct Token {
  enum class Kind : uint8_t { End, Word, Number, Label, Punctuation };

  Kind kind = Kind::End;
  std::string_view text;
  Location location;
};

/// The last token is End.
std::vector<Token> tokenize(const SourceFile& file, Diagnostics& diagnostics);

}  // namespace wavelane::zeta
