#pragma once

#include <pthread.h>
#include <sys/single_threaded.h>

#include <functional>

namespace wavelane::process {

/// If so, a lock needs no atomic operations, which take a good part of a tiny dispatch's time.
inline bool hasNeverHadThreads() { return __libc_single_threaded != 0; }

/// A thread of ours, which takes nothing from the host's that starts it. It has a large stack, standard floats, the C
/// locale and all of the process's cores, and it leaves the host's signals to the host's threads.
class Thread {
 public:
  /// Throws DeviceError if the system has no thread to give. `name` has at most 15 letters, and `body` must not throw.
  Thread(const char* name, std::function<void()> body);
  /// Waits for its end.
  ~Thread();
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

 private:
  const char* name_;
  std::function<void()> body_;
  pthread_t handle_;
};

}  // namespace wavelane::process
