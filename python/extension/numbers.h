// Python's numbers, and lists and arrays of them, as those of a shader's constants. Each failure is an InputError.
#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "wavelane/data.h"

namespace wavelane::python {

namespace nb = nanobind;

inline bool isSequence(nb::handle value) { return nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value); }

Number numberOf(nb::handle value);
/// Those of a number, an array or nested sequences, in order.
std::vector<Number> numbersOf(nb::handle value);
/// One to three counts; the others are 1.
Size3 countsOf(nb::handle value);

}  // namespace wavelane::python
