#include "process/thread.h"

#include <csignal>
#include <string>
#include <system_error>
#include <utility>

#include "process/cores.h"
#include "process/modes.h"
#include "process/stack.h"
#include "wavelane/error.h"

namespace wavelane::process {
namespace {

/// All but those of a fault in the thread itself, and a profiler's.
sigset_t signalsOfTheHost() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) sigdelset(&signals, own);
  return signals;
}

}  // namespace

Thread::Thread(const char* name, std::function<void()> body) : name_(name), body_(std::move(body)) {
  const auto start = [](void* given) -> void* {
    const Thread& self = *static_cast<Thread*>(given);
    pthread_setname_np(pthread_self(), self.name_);
    useAllCores();
    const StandardFloats floats;
    const StandardLocale locale;
    self.body_();
    return nullptr;
  };
  const sigset_t blocked = signalsOfTheHost();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, Stack::kBytes);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  const int error = pthread_create(&handle_, &attributes, start, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw DeviceError("cannot start a thread: " + std::generic_category().message(error));
}

Thread::~Thread() { pthread_join(handle_, nullptr); }

}  // namespace wavelane::process
