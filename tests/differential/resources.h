// A generated job's shape and resources, and the ways in which a thread may use them without a race.
#pragma once

#include <array>

#include "differential/side_type.h"

namespace wavelane::differential {

struct Shape {
  using Size = std::array<uint32_t, 3>;

  explicit Shape(Random& random);

  uint32_t threads() const { return size[0] * size[1] * size[2]; }
  uint32_t extent(size_t axis) const { return size[axis] * groups[axis]; }
  uint32_t total() const { return extent(0) * extent(1) * extent(2); }

  Size size{}, groups{};
};

/// A different number for each of `count` values of `index`, and at most about 2 * count.
std::string permutation(Random& random, const std::string& index, uint32_t count);

/// Adds resources and steps to a shader. Its lists are patterns for Expressions.
class Resources {
 public:
  /// How often a thread may run one of `counts` in a dispatch.
  static constexpr uint32_t kCountsPerThread = 24;
  static constexpr std::array kAtomics = {"InterlockedAdd", "InterlockedMin", "InterlockedMax",
                                          "InterlockedOr",  "InterlockedAnd", "InterlockedXor"};
  static constexpr const char* kConstants =
      "cbuffer Settings { uint gZero, gSmall, gWidth, gBig; uint4 gList[3]; float2x3 gColumns; row_major float2x3 "
      "gRows; };\n";

  /// `side` may be null.
  Resources(Shader& shader, Random& random, Dialect dialect, const Shape& shape, const SideType* side);

  /// A name that starts with "In" is only read.
  void add(const std::string& name, const std::string& type, const std::string& contents, uint32_t arraySize = 0);
  /// A statement on a buffer that sees atomics of many kinds, or hands out tickets.
  std::string sharedAtomic();

  std::vector<std::string> loads;        ///< Of uint, where `$x` is an index.
  std::vector<std::string> vectorLoads;  ///< Of uint4.
  std::vector<std::string> owned;        ///< The thread's own uints.
  std::vector<std::string> stores;       ///< Statements that any thread may run.
  std::vector<std::string> counts;       ///< Statements that move a counter by one.

 private:
  bool portable() const { return dialect_ == Dialect::Portable; }
  void input(const std::string& name, const std::string& type, const std::string& shape,
             std::initializer_list<std::string> accesses);
  /// An index that no other thread has.
  std::string ownIndex();
  /// The start of a call, up to its operand, of the one atomic function that a resource will see.
  std::string onlyAtomic(const char* name);

  void addInputBuffers();
  void addInputTextures();
  void addOutputBuffers();
  void addOutputTextures();
  void addSideBuffers(const SideType& side);
  void addCounters();
  void addSteps();

  Shader& shader_;
  Random& random_;
  Dialect dialect_;
  Shape shape_;
  bool strays_;  ///< Some threads write out of range.
  uint32_t inputCount_, outputCount_;
};

}  // namespace wavelane::differential
