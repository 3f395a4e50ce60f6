#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "front/hlsl/preprocess/token.h"
#include "support/diagnostics.h"

namespace wavelane::hlsl {

struct Macro {
  enum class Kind : uint8_t { Object, Function, File, Line, Counter };

  Kind kind = Kind::Object;
  bool variadic = false;
  bool predefined = false;
  bool expanding = false;
  Location location;
  std::vector<Name*> parameters;
  Tokens body;
};

/// What `##` does with an argument that names a macro. C and DXC paste the name, and FXC and Unity what it expands to.
struct Pasting {
  bool expands = false;
  bool expandsBody = false;    ///< FXC does the same with a name in the macro's own body.
  bool expandsPragmas = true;  ///< FXC leaves a macro in `#pragma pack_matrix` as it is.
  bool mattered = false;       ///< Set when there is such a name.
};

/// Defines macros, and expands them by C's rules.
class MacroExpander {
 public:
  /// `source` gives the tokens of the files, without their directives.
  MacroExpander(Pasting& pasting, SourceMap& sources, Names& names, Diagnostics& diagnostics,
                std::function<Token()> source);

  /// `line` is what follows `#define`.
  void define(Location directive, std::span<const Token> line, bool predefined);

  Token next();
  Tokens expand(Tokens tokens);
  /// Also replaces each `defined X`.
  Tokens expandCondition(Tokens tokens);

 private:
  struct Context {
    Tokens tokens;
    size_t next = 0;
    Macro* macro = nullptr;
    bool closed = false;  ///< Reading stops at its end.
  };
  struct Invocation {
    Token name;
    const Macro& macro;
    std::vector<Tokens> arguments;
    std::vector<Tokens> expanded;
  };

  Token read();
  bool enter(Token& name);
  bool readArguments(Invocation& call);
  Tokens substitute(Invocation& call);
  Tokens operand(Invocation& call, size_t& index, bool pasted);
  void paste(Tokens& left, const Tokens& right);
  Token testDefined(const Token& keyword);
  Token made(Token::Kind kind, std::string text, Token like);
  void grow(size_t tokens, Location location);

  Pasting& pasting_;
  SourceMap& sources_;
  Names& names_;
  Diagnostics& diagnostics_;
  std::function<Token()> source_;
  std::deque<Macro> macros_;
  std::vector<Context> contexts_;
  size_t produced_ = 0;
  size_t depth_ = 0;
  uint32_t counter_ = 0;
  bool inCondition_ = false;
};

}  // namespace wavelane::hlsl
