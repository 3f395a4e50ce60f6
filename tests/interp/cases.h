// Tables of shaders, each with the one finding that it must give. findings_test.cpp runs them.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <ostream>
#include <string>

namespace wavelane::interp {

struct Case {
  const char* name;
  uint32_t groups;
  /// The start of the only finding's summary, or nothing for a shader that is right.
  const char* finding;
  const char* source;
};

inline void PrintTo(const Case& test, std::ostream* out) { *out << test.source; }
inline std::string nameCase(const testing::TestParamInfo<Case>& info) { return info.param.name; }

class Findings : public testing::TestWithParam<Case> {};

}  // namespace wavelane::interp
