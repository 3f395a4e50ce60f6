// Half the shaders compute in one more type beside uint, and keep scalars, a vector, a matrix and an array of it.
// Its floats are always halves from -8 to 8, so that three products and their sum are exact even in 16 bits.
#pragma once

#include <string>

#include "differential/random.h"
#include "differential/shader.h"

namespace wavelane::differential {

/// Gives patterns for Expressions.
class SideType {
 public:
  SideType(Random& random, Dialect dialect);

  const std::string& name() const { return name_; }
  bool isFloat() const { return name_.find("int") == std::string::npos; }
  uint32_t bytes() const;

  std::string declarations() const;
  /// An expression of uint that depends on all the variables.
  std::string digest() const;

  std::string value(int depth);
  std::string asUint();
  std::string assignment();
  std::string wave();
  /// Brings any float that is exact back among the halves.
  std::string settled(const std::string& expression) const;

 private:
  std::string leaf();
  std::string integerOperation();
  std::string cell(char index) const;
  std::string toUint(const std::string& expression) const;

  Random& random_;
  Dialect dialect_;
  std::string name_;
  uint32_t side_;  ///< Of the square array.
};

}  // namespace wavelane::differential
