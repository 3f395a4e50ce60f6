// The devices that every execution test runs on.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "wavelane/wavelane.h"

namespace wavelane::execution {

struct Target {
  std::string device;
  unsigned vectorBits = 0;
  bool roundTrip = false;  ///< Through our SPIR-V writer and reader.

  std::string name() const {
    return device + (vectorBits != 0 ? std::to_string(vectorBits) : "") + (roundTrip ? "_from_spirv" : "");
  }
  Device open(const DeviceOptions& options) const;
  /// A finding of severity `error` is thrown, and so fails the test.
  DeviceOptions options(unsigned threads = 0) const {
    return {.threads = threads, .vectorBits = vectorBits, .cacheFolder = ""};
  }
};

inline const std::vector<Target> kHostTargets = {{"cpu", 128}, {"cpu", 256}, {"cpu", 512}, {"check"}};
inline const std::vector<Target> kTargets = {{"cpu", 128},     {"cpu", 256}, {"cpu", 512},
                                             {"cpu", 0, true}, {"check"},    {"gpu"}};

/// One device for each target serves all the tests.
const Device& deviceFor(const Target& target);

class OnEachDevice : public testing::TestWithParam<Target> {
 protected:
  static const Device& device() { return deviceFor(GetParam()); }
};

inline std::string nameOfTarget(const testing::TestParamInfo<Target>& info) { return info.param.name(); }
inline void PrintTo(const Target& target, std::ostream* out) { *out << target.name(); }

std::vector<uint32_t> randomWords(size_t count, uint32_t seed = 1);
/// In [0, 1).
std::vector<float> randomFloats(size_t count, uint32_t seed = 1);

}  // namespace wavelane::execution
