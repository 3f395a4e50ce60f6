// Wavelane's errors, findings and printed text, as those of `wavelane.errors`.
#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

#include "wavelane/finding.h"

namespace wavelane::python {

namespace nb = nanobind;

/// Source lines need not be UTF-8.
nb::str textOf(std::string_view bytes);
nb::object toPython(const Diagnostic& diagnostic);

/// Prints, warns, or raises FindingError.
void deliver(const Report& report);

/// Called once, at import.
void translateErrors();

}  // namespace wavelane::python
