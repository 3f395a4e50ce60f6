#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "wavelane/kernel.h"

namespace wavelane::python {

namespace nb = nanobind;

/// An entry point or a technique as a Python function. Calls share nothing but machine code, so any thread may call.
class EntryPoint {
 public:
  EntryPoint(const Device& device, const Program& program, std::string_view name);
  EntryPoint(EntryPoint&&) = default;

  void call(const nb::args& positional, const nb::kwargs& named) const;

  const std::string& name() const { return passes_.front().name; }
  Size3 groupSize() const { return passes_.front().anchor.info().groupSize; }
  /// From each name to its HLSL type.
  nb::dict parameters() const;
  /// Of a buffer's element, a constant buffer or a constant.
  nb::object dtype(std::string_view name) const;

  struct Pass {
    std::string name;
    Kernel anchor;                   ///< Keeps the machine code.
    std::vector<nb::object> dtypes;  ///< For each resource.
  };

 private:
  [[noreturn]] void refuseUnknown(std::string_view argument) const;

  Device device_;
  Program program_;
  std::vector<Pass> passes_;
};

}  // namespace wavelane::python
