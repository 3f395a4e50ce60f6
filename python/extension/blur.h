#pragma once

#include <nanobind/nanobind.h>

namespace wavelane::python {

void defineBlur(nanobind::module_& module);

}  // namespace wavelane::python
