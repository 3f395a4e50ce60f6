#pragma once

#include "front/hlsl/preprocess/token.h"

namespace wavelane::hlsl {

/// How deep a run of tokens is in angle brackets and round ones. Inside round ones, `<` and `>` are operators.
class Brackets {
 public:
  void pass(const Token& token) {
    if (token.is("(")) ++round_;
    if (token.is(")")) --round_;
    if (round_ == 0 && token.is("<")) ++angles_;
    if (round_ == 0 && token.is(">")) --angles_;
  }
  bool open() const { return round_ > 0 || angles_ > 0; }

 private:
  int round_ = 0;
  int angles_ = 0;
};

}  // namespace wavelane::hlsl
