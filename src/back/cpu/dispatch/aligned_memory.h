#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace wavelane::cpu {

/// Zeroed bytes that start on a cache line, and share none with other memory.
class AlignedMemory {
 public:
  std::byte* data() const { return start_; }
  /// Keeps the contents unless it grows.
  void reserve(size_t bytes);

 private:
  std::unique_ptr<std::byte, decltype(&std::free)> memory_{nullptr, &std::free};
  std::byte* start_ = nullptr;
  size_t size_ = 0;
};

}  // namespace wavelane::cpu
