#pragma once

#include <span>
#include <vector>

#include "ir/builder.h"

namespace wavelane::passes {

/// Turns these structured buffers into raw ones. Each scalar is then in range if its own bytes are, as in Vulkan, where
/// a buffer may end inside an element. An access that was past its element must have the offset kPastAnyBuffer.
void addressByBytes(ir::Kernel& kernel, std::span<const uint32_t> resources);

/// The structured buffers with an access whose element and offset are a byte's quotient and remainder by the stride, as
/// when SPIR-V views one binding as several types. addressByBytes gives such an access that byte. In ascending order.
std::vector<uint32_t> findDividedAddresses(const ir::Kernel& kernel);

/// The byte at which an access to an element starts. It does not wrap around.
ir::Value* byteOffsetOf(ir::Builder& builder, const ir::Inst& access, uint32_t stride);

}  // namespace wavelane::passes
