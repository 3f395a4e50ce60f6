// Work on a device while Python goes on: without the GIL, stopped by Ctrl-C, and with its reports delivered after.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <optional>
#include <string_view>

#include "wavelane/device.h"

namespace wavelane::python {

namespace nb = nanobind;

/// For DeviceOptions::onReport.
void keepReport(Report report);

/// Called once, at import: Python handles signals on its main thread alone.
void findMainThread();

void work(const Device& device, std::optional<double> timeout, const std::function<void()>& task);

/// Source lines need not be UTF-8.
nb::str textOf(std::string_view bytes);
nb::object toPython(const Diagnostic& diagnostic);

/// Makes Wavelane's exceptions those of `wavelane.errors`.
void translateErrors();

}  // namespace wavelane::python
