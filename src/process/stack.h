// The compilers recurse as deeply as a shader nests, which within the documented limits takes megabytes of stack. The
// calling thread may have far less, so such work runs on a stack of ours, still on that thread.
#pragma once

#include <cstddef>

namespace wavelane::process {

class Stack {
 public:
  /// Also the size of our own threads' stacks. Only the pages that are used take memory.
  static constexpr size_t kBytes = size_t{16} << 20;

  /// Throws DeviceError if there is no room.
  Stack();
  ~Stack();
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;

  /// Whether this thread is running on any of ours.
  static bool isCurrent();

  /// Calls `work` on this stack, unless the thread is on one of ours already. It costs a few nanoseconds. One thread
  /// at a time may use a stack. `work` must not call the host's code, which may expect its own stack.
  template <class Work>
  void run(const Work& work) {
    run([](const void* held) { (*static_cast<const Work*>(held))(); }, &work);
  }

 private:
  void run(void (*function)(const void*), const void* argument);

  std::byte* bottom_;
};

}  // namespace wavelane::process
