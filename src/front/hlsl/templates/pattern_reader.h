// Reads the patterns of patterns.h from the tokens of a template.
#pragma once

#include "front/hlsl/parse/cursor.h"
#include "front/hlsl/parse/scopes.h"

namespace wavelane::hlsl {

class Parser;

class PatternReader {
 public:
  PatternReader(Parser& parser, Cursor& in, Scopes& scopes, Types& types)
      : parser_(parser), in_(in), scopes_(scopes), types_(types) {}

  /// Those of a function's parameters, of a specialisation's arguments, or of what an alias stands for. They are read
  /// when they are first needed, since reading may instantiate other templates.
  const Patterns& of(Template& generic);
  /// The type that is next, with its qualifiers and without its dimensions.
  Pattern typePattern(const Template& generic);

  /// Whether all that suits `specific` also suits `general`.
  bool covers(Template& general, Template& specific);
  bool isMoreSpecialized(Template& first, Template& second);
  bool haveSamePatterns(Template& first, Template& second);

 private:
  void skipTypeName();
  Pattern knownPattern(const Token* first, bool mayBeValue);
  Pattern dependentPattern(const Template& generic, const Token* end);
  Pattern arrayPattern(const Template& generic, Pattern element);
  Pattern argumentPattern(const Template& generic);
  Patterns argumentPatterns(const Template& generic);
  Patterns parameterPatterns(const Template& generic);

  Parser& parser_;
  Cursor& in_;
  Scopes& scopes_;
  Types& types_;
};

}  // namespace wavelane::hlsl
