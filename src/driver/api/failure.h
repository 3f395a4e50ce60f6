// Inside the driver a failure is an exception. Each entry point turns it into a VkResult: see entry_points.h.
#pragma once

#include <vulkan/vulkan_core.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace wavelane::driver {

class Failure : public std::runtime_error {
 public:
  /// Give no message where applications expect the result, as when a descriptor pool is full.
  explicit Failure(VkResult code, const std::string& message = {}) : std::runtime_error(message), result(code) {}

  const VkResult result;
};

/// Writes "wavelane: MESSAGE" to standard error.
void complain(std::string_view message) noexcept;

/// In a catch block: shows the exception's message, and gives the result that stands for it.
VkResult explainFailure() noexcept;

}  // namespace wavelane::driver
