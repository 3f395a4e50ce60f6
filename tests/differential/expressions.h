// Random expressions without side effects, rich in the shapes that a vectoriser tells apart.
#pragma once

#include <fmt/core.h>

#include "differential/side_type.h"

namespace wavelane::differential {

/// An array that a group's threads share, and what they may do with it until the next barrier.
struct SharedArray {
  enum class Mode : uint8_t { Read, Own, Atomic };

  std::string name;
  uint32_t size = 0;
  uint32_t components = 1;
  bool inBuffer = false;  ///< Each group has `size` elements of a buffer.
  Mode mode = Mode::Read;
  std::string detail;  ///< The index that each thread owns, or the atomic function.

  std::string at(const std::string& index) const {
    return inBuffer ? fmt::format("{}[flatGroup * {}u + ({})]", name, size, index) : fmt::format("{}[{}]", name, index);
  }
  bool operator==(const SharedArray&) const = default;
};

/// What code may name.
struct Scope {
  std::vector<std::string> variables;  ///< Assignable uints.
  std::vector<std::string> ids;        ///< Uints that step from thread to thread.
  std::vector<std::string> uniforms;
  std::vector<std::string> counters;  ///< Of loops whose length varies.
  std::vector<std::string> owned;     ///< The thread's own uints in resources.
  std::vector<SharedArray> shared;
  bool inMain = false;
};

/// Expands patterns, in which these stand for random expressions:
///   $u any uint    $U one that all threads share    $i an index    $b a bool    $B a shared one    $f a float
///   $v a variable  $t a thread id    $k a small constant    $K any constant    $c one of x, y, z and w
///   $p a divisor   $F a float of any size, or NaN    $T the side type    $w a value of it
/// `$[N]` before $i, $u or $U keeps it below N in the portable dialect, and `$(N)` does so in both.
class Expressions {
 public:
  Expressions(Random& random, Dialect dialect) : random_(random), dialect_(dialect) {}

  Node expand(Node::Kind kind, std::string_view pattern, int depth = 3);
  std::string component(uint32_t count) { return count == 1 ? "" : fmt::format(".{}", "xyzw"[random_.below(count)]); }

  Scope scope;
  uint32_t threads = 1;
  SideType* side = nullptr;
  /// Patterns that read the job's inputs, where `$x` is an index.
  std::vector<std::string> loads;

 private:
  Node expression(char letter, int depth);
  Node bounded(Node index, uint32_t limit);
  std::string uintPattern(int depth);
  std::string uniformPattern(int depth);
  std::string indexPattern(int depth);
  std::string boolPattern(int depth);
  std::string arithmeticPattern();
  std::string wildFloatPattern(int depth);
  std::string loadPattern(char index);

  Random& random_;
  Dialect dialect_;
};

}  // namespace wavelane::differential
