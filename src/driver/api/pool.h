#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <unordered_map>

#include "driver/api/object.h"

namespace wavelane::driver {

/// Owns the descriptor sets or the command buffers of a pool.
template <class Member, class Handle>
class Pool {
 public:
  /// Makes a member for each handle by `make(index)`: all of them, or none.
  template <class Make>
  void allocate(std::span<Handle> handles, const Make& make) {
    std::ranges::fill(handles, VK_NULL_HANDLE);
    try {
      for (size_t index = 0; index < handles.size(); ++index) {
        std::unique_ptr<Member> member = make(index);
        handles[index] = member->handle();
        members.emplace(handles[index], std::move(member));
      }
    } catch (...) {
      free(handles);
      std::ranges::fill(handles, VK_NULL_HANDLE);
      throw;
    }
  }

  void free(std::span<const Handle> handles) {
    for (const Handle handle : handles) members.erase(handle);
  }

  std::unordered_map<Handle, std::unique_ptr<Member>> members;
};

}  // namespace wavelane::driver
