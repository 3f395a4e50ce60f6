#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace wavelane::hlsl {

struct Macro;

/// A token's spelling. Equal spellings are one Name.
struct Name {
  std::string_view text;
  Macro* macro = nullptr;
  /// It stood in a declaration that had an error, so it is no news that it is undeclared.
  bool doubtful = false;
};

class Names {
 public:
  /// The text must outlive the table.
  Name* intern(std::string_view text);
  /// Keeps a text that is in no source file.
  const std::string& keep(std::string text) { return kept_.emplace_back(std::move(text)); }

 private:
  Name*& slotOf(std::string_view text);

  std::deque<Name> names_;
  std::vector<Name*> slots_ = std::vector<Name*>(1024);
  std::deque<std::string> kept_;
};

struct Token {
  enum class Kind : uint8_t { End, Word, Number, String, Character, Punctuator, Stray };

  Kind kind = Kind::End;
  bool startsLine : 1 = false;
  bool followsSpace : 1 = false;
  bool inert : 1 = false;       ///< A macro's name inside its own expansion.
  bool rowMajor : 1 = false;    ///< The default matrix order here.
  bool orderIsSet : 1 = false;  ///< By `#pragma pack_matrix`.
  bool halfShift : 1 = false;   ///< The first of the two `>` that the parser sees for `>>`.
  Location location;
  Name* name = nullptr;

  std::string_view text() const { return name->text; }
  bool is(std::string_view spelling) const { return name->text == spelling; }
  bool isWord() const { return kind == Kind::Word; }
  bool isEnd() const { return kind == Kind::End; }
};

using Tokens = std::vector<Token>;

}  // namespace wavelane::hlsl
