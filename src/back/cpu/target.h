#pragma once

#include <string>

namespace wavelane::cpu {

/// The machine that code is made for. The emitter asks only these questions, so a new instruction set starts here.
struct Target {
  std::string processor;  ///< LLVM's name for it.
  std::string features;
  std::string name;    ///< Of the instruction set.
  unsigned width = 4;  ///< 32-bit lanes in a register.
  unsigned registers = 16;
  bool x86 = false;
  bool maskRegisters = false;  ///< Masked loads and stores cost no more than plain ones, and there is a scatter.
  bool gather = false;
  bool permute = false;  ///< Lanes can be picked by a vector of indices.
  bool fma = false;
  bool halfConversion = false;
  bool byteDots = false;  ///< One instruction sums the products of a word's bytes.
};

/// The host, held to vectors of `vectorBits` unless that is 0.
const Target& hostTarget(unsigned vectorBits);

}  // namespace wavelane::cpu
