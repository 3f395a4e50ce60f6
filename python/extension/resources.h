#pragma once

#include <nanobind/nanobind.h>

namespace wavelane::python {

/// Buffer, Texture and Sampler, which `wavelane.resources` completes.
void defineResources(nanobind::module_& module);

}  // namespace wavelane::python
