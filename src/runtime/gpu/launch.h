#pragma once

#include "runtime/gpu/pipeline.h"
#include "runtime/gpu/queue/stream.h"

namespace wavelane::gpu {

std::unique_ptr<runtime::Launch> makeLaunch(Stream& stream, const Pipeline& pipeline,
                                            const runtime::BufferRange& tables, const Variant& variant,
                                            const runtime::Bindings& bindings);

}  // namespace wavelane::gpu
