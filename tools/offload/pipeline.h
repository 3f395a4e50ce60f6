// A test's pipeline: its data, its bindings, and what must come out.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "test_file.h"
#include "wavelane/reflection.h"
#include "wavelane/sampler.h"

namespace wavelane::offload {

using Bytes = std::vector<std::byte>;

/// How a buffer's numbers are written.
struct NumberFormat {
  enum class Kind : uint8_t { Hex, Unsigned, Signed, Float };

  std::string_view name;
  Kind kind;
  uint32_t size;
};

struct Data {
  std::string name;
  NumberFormat format;
  uint32_t channels = 1;
  uint32_t stride = 0;
  std::vector<Bytes> arrays;  ///< One for each element of an array of resources.
  std::vector<uint32_t> counters;
  Size3 size = {0, 0, 0};
  uint32_t mips = 1;
};

struct Descriptor {
  std::string name;
  std::string kind;
  bool hasCounter = false;
  uint32_t set = 0;
  std::optional<uint32_t> slot;
  uint32_t space = 0;
  std::optional<uint32_t> vulkanBinding;
  std::optional<uint32_t> heapIndex;
};

struct Comparison {
  std::string rule;
  std::string actual;
  std::string expected;
  double tolerance = 0;
  double nearZero = 0;
  bool mayFlush = true;
};

struct Pipeline {
  /// Throws Skip.
  explicit Pipeline(const std::string& text);

  Data& buffer(const std::string& name);
  /// As the suite's runner prints it after a run, for FileCheck.
  std::string print() const;
  /// Throws Failure.
  void compare(const Comparison& comparison);

  std::string entryPoint;
  std::map<std::string, std::string> specializations;
  Size3 groups = {1, 1, 1};
  std::vector<Data> buffers;
  std::map<std::string, Sampler> samplers;
  std::vector<Descriptor> descriptors;
  Bytes pushConstants;
  std::vector<Comparison> comparisons;
};

}  // namespace wavelane::offload
