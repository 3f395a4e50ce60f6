#include "driver/api/failure.h"

#include <cstdio>
#include <new>

namespace wavelane::driver {

void complain(std::string_view message) noexcept {
  if (message.ends_with('\n')) message.remove_suffix(1);
  std::fprintf(stderr, "wavelane: %.*s\n", static_cast<int>(message.size()), message.data());
}

VkResult explainFailure() noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    if (*failure.what() != '\0') complain(failure.what());
    return failure.result;
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  } catch (const std::length_error&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    complain(error.what());
    return VK_ERROR_UNKNOWN;
  }
}

}  // namespace wavelane::driver
