#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "front/spirv/translate/context.h"

namespace wavelane::spirv_reader {

/// Matches the values in CompileOptions::specializations with the module's specialisation constants.
class Specializations {
 public:
  explicit Specializations(const Context& context) : c_(context) {}

  /// The bits of a scalar constant: those that the options give it, or else its own.
  uint64_t valueOf(Id constant, ir::Type type, uint64_t own);
  /// After the last constant: refuses a value that none took.
  void checkAllTaken() const;

 private:
  const Context& c_;
  std::vector<std::string> keys_;  ///< The ids and names so far.
};

}  // namespace wavelane::spirv_reader
