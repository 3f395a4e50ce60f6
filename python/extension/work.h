// Work on a device while Python goes on: without the GIL, stopped by Ctrl-C, and with its reports delivered after.
#pragma once

#include <functional>
#include <optional>

#include "wavelane/device.h"

namespace wavelane::python {

/// For DeviceOptions::onReport.
void keepReport(Report report);

/// Called once, at import.
void prepareForSignals();

/// `task` touches no Python object, and may run on another thread. The timeout, in seconds, is for this call alone.
void work(const Device& device, const std::function<void()>& task, std::optional<double> timeout = std::nullopt);

/// Work that needs no device and soon ends, such as decoding a picture: without the GIL, and process::isolated.
void compute(const std::function<void()>& task);

}  // namespace wavelane::python
