#pragma once

#include "runtime/backend/backend.h"
#include "runtime/gpu/queue/stream.h"

namespace wavelane::gpu {

/// The options outlive the result.
std::unique_ptr<runtime::Code> makeCode(Stream& stream, const DeviceOptions& options, const ir::Kernel& kernel);

}  // namespace wavelane::gpu
