// What follows a declaration after a colon, which is a semantic, a `register` or a `packoffset`.
#pragma once

#include <cstdint>

#include "front/hlsl/check/checker.h"
#include "front/hlsl/parse/cursor.h"

namespace wavelane::hlsl {

class Parser;

struct Suffixes {
  Token semantic;
  Placement placement;
  Location packOffset;
};

class SuffixReader {
 public:
  SuffixReader(Parser& parser, Cursor& in, Checker& check, Program& program, Diagnostics& diagnostics)
      : parser_(parser), in_(in), check_(check), program_(program), diagnostics_(diagnostics) {}

  Suffixes read();
  /// Those of something that is not in a constant buffer.
  Suffixes readLoose();

 private:
  bool registerProfile();
  uint32_t registerNumber(const Token& word);
  void registerClause(Placement& placement);
  void packOffsetClause(Placement& placement);

  Parser& parser_;
  Cursor& in_;
  Checker& check_;
  Program& program_;
  Diagnostics& diagnostics_;
};

}  // namespace wavelane::hlsl
