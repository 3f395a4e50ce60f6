// What the versions of SPIR-V before 1.5 lack, or have only as extensions.
#pragma once

#include <cstdint>
#include <spirv/unified1/spirv.hpp>
#include <string_view>

#include "ir/ir.h"
#include "wavelane/compile_options.h"

namespace wavelane::spirv {

/// The N of SPIR-V 1.N.
inline constexpr uint32_t kForVulkan10 = 0;
inline constexpr uint32_t kForVulkan11 = 3;
inline constexpr uint32_t kForVulkan12 = 5;

/// The version that the options ask for, or their default. Throws an InputError if the kernel needs a later one.
uint32_t chooseVersion(const ir::Kernel& kernel, const VulkanOptions& options);

/// The extension that brings a capability to a version without it, or nothing.
std::string_view extensionFor(spv::Capability capability, uint32_t version);

}  // namespace wavelane::spirv
