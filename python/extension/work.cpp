// Python runs its signal handlers on the main thread, and only when asked to, so a call on that thread takes one of
// three ways:
//
// - Ctrl-C has Python's default handler, which is sure to raise KeyboardInterrupt. A hook on SIGINT cancels the call.
// - The program has a handler of its own for Ctrl-C or for an alarm. Only running it tells whether it raises, so a
//   helper thread makes the call while the main thread runs the handlers.
// - Ctrl-C is ignored, or is not Python's to handle. The call leaves it alone, as those on other threads do.
#include "work.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <future>
#include <thread>
#include <utility>

#include "back/workers/workers.h"
#include "errors.h"
#include "gil.h"
#include "process/fork.h"
#include "process/interrupts.h"
#include "process/isolation.h"
#include "process/modes.h"

namespace wavelane::python {
namespace {

using namespace std::chrono_literals;

thread_local Report pending;

/// What only the main thread uses. The handles keep their references for ever.
struct {
  unsigned long id = 0;
  nb::handle getsignal;
  nb::handle defaultHandler;
  Workers withHelper{2};
  bool helperIsBusy = false;
} mainThread;

/// In a child, the thread that forked is the main one.
const process::AfterFork kFindMainThread([] {
  mainThread.id = PyThread_get_thread_ident();
  mainThread.helperIsBusy = false;
});

/// One call, and what came of it.
struct Call {
  /// It needs no GIL.
  void run() noexcept {
    const process::StandardFloats floats;
    try {
      std::optional<Timeout> limit;
      if (timeout) limit.emplace(device, std::chrono::duration<double>(*timeout));
      task();
      if (timeout) device.finish();
    } catch (...) {
      failure = std::current_exception();
    }
    std::swap(report, pending);
  }

  const Device& device;
  const std::function<void()>& task;
  std::optional<double> timeout;
  std::exception_ptr failure;
  Report report;
};

void runSignalHandlers() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void runPlainly(Call& call) {
  const WithoutGil released;
  call.run();
}

void runUntilInterrupted(Call& call) {
  const WithoutGil released;
  const CancelScope scope(call.device);
  const process::InterruptHook hook([&] { scope.cancel(); }, process::InterruptHook::PassOn::All);
  call.run();
}

/// Stays awake at first, for the sake of short calls.
bool endsSoon(const std::future<void>& end) {
  const WithoutGil released;
  const auto bedtime = std::chrono::steady_clock::now() + 50us;
  while (end.wait_for(0s) != std::future_status::ready && std::chrono::steady_clock::now() < bedtime)
    std::this_thread::yield();
  return end.wait_for(10ms) == std::future_status::ready;
}

void runOnHelper(Call& call) {
  std::optional<CancelScope> scope;
  std::atomic<bool> started = false;
  std::promise<void> ending;
  const std::future<void> end = ending.get_future();
  std::exception_ptr raised;

  const auto makeCall = [&] {
    scope.emplace(call.device);
    started = true;
    call.run();
    ending.set_value();
  };
  const auto runHandlersMeanwhile = [&] {
    while (!endsSoon(end)) {
      if (!raised && PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(nb::python_error());
      if (raised && started) scope->cancel();
    }
  };
  mainThread.helperIsBusy = true;
  mainThread.withHelper.share(2, [&](unsigned thread) {
    if (thread == 0) return runHandlersMeanwhile();
    makeCall();
  });
  mainThread.helperIsBusy = false;
  if (raised) std::rethrow_exception(raised);
}

void runOnMainThread(Call& call) {
  runSignalHandlers();
  const nb::object onInterrupt = mainThread.getsignal(SIGINT);
  const bool interruptRaises = onInterrupt.is(mainThread.defaultHandler);
  const bool handlesInterrupt = !interruptRaises && PyCallable_Check(onInterrupt.ptr()) != 0;
  const bool handlesAlarm = PyCallable_Check(mainThread.getsignal(SIGALRM).ptr()) != 0;
  // The helper is busy when a handler makes a call of its own.
  if ((handlesInterrupt || handlesAlarm) && !mainThread.helperIsBusy && mainThread.withHelper.startThreads(2) == 2) {
    runOnHelper(call);
  } else if (interruptRaises || handlesInterrupt) {
    runUntilInterrupted(call);
  } else {
    runPlainly(call);
  }
  runSignalHandlers();
}

}  // namespace

void keepReport(Report report) { pending.append(std::move(report)); }

void prepareForSignals() {
  mainThread.id = nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  // The wrappers in `signal` take longer than a small dispatch does.
  const nb::module_ signals = nb::module_::import_("_signal");
  mainThread.getsignal = nb::getattr(signals, "getsignal").release();
  mainThread.defaultHandler = nb::getattr(signals, "default_int_handler").release();
}

void work(const Device& device, const std::function<void()>& task, std::optional<double> timeout) {
  Call call{device, task, timeout};
  if (PyThread_get_thread_ident() == mainThread.id) {
    runOnMainThread(call);
  } else {
    runPlainly(call);
  }
  deliver(call.report);
  if (call.failure) std::rethrow_exception(call.failure);
}

void compute(const std::function<void()>& task) {
  const WithoutGil released;
  process::isolated(task);
}

}  // namespace wavelane::python
