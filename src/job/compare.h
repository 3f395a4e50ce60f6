#pragma once

#include <string>
#include <vector>

#include "resolver/table.h"

namespace wavelane::job {

using resolver::Table;

/// Two numbers match when they are equal, both NaN, or within any of these.
struct Tolerance {
  double absolute = 0;
  double relative = 0;  ///< For floats only.
  uint64_t ulp = 0;
  bool exactIntegers = false;

  /// Makes `ulp` count the steps of a texel format, for a Table of its values.
  Tolerance forFormat(Format format) const;
};

struct Difference {
  std::string place;  ///< Such as "[3].position.x".
  std::string first;
  std::string second;
};

struct Differences {
  size_t differing = 0;  ///< Rows.
  size_t rows = 0;
  std::vector<Difference> earliest;
};

/// The tables have the same columns and as many rows.
Differences compare(const Table& first, const Table& second, const Tolerance& tolerance, bool unordered);

}  // namespace wavelane::job
