// Letting go of the GIL, and surviving the attempt to get it back.
//
// When Python shuts down, it ends a daemon thread that asks for the GIL by unwinding that thread's stack. Our
// destructors would then touch Python objects without the GIL, and the first `noexcept` would abort the process. So we
// catch the unwinding where it starts, and put the thread to sleep until the process ends, as Python 3.14 itself does.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

namespace wavelane::python {

namespace nb = nanobind;

[[noreturn]] inline void sleepForEver() {
  for (;;) pause();
}

/// For a step that may wait for the GIL.
template <class Step>
decltype(auto) unlessShuttingDown(const Step& step) {
  try {
    return step();
  } catch (const abi::__forced_unwind&) {
    sleepForEver();
  }
}

/// Calls a function that runs Python code, or that lets go of the GIL.
template <class... Arguments>
nb::object callPython(nb::handle function, const Arguments&... arguments) {
  return unlessShuttingDown([&] { return function(arguments...); });
}

/// Other threads run Python for as long as it lives.
class WithoutGil {
 public:
  WithoutGil() : thread_(PyEval_SaveThread()) {}
  ~WithoutGil() { acquire(); }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  /// Takes the GIL back for one call.
  void callWithGil(nb::handle function) const {
    struct Release {
      ~Release() { PyEval_SaveThread(); }
    };
    acquire();
    const Release release;
    callPython(function);
  }

 private:
  void acquire() const {
    unlessShuttingDown([&] { PyEval_RestoreThread(thread_); });
  }

  PyThreadState* thread_;
};

}  // namespace wavelane::python
