#include "process/interrupts.h"

#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

#include "process/fork.h"
#include "support/refuse.h"

namespace wavelane::process {
namespace {

struct {
  std::atomic<std::thread::id> owner;
  std::atomic<const std::function<void()>*> react;
  std::atomic<unsigned> reacting;  ///< Handlers that may be using `react`.
  std::atomic<bool> keepsNext;     ///< The next interrupt is not passed on.
  struct sigaction previous;
} hook;

void passToPrevious(siginfo_t* details, void* context) {
  if (hook.previous.sa_handler == SIG_DFL) {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
  } else if ((hook.previous.sa_flags & SA_SIGINFO) != 0) {
    hook.previous.sa_sigaction(SIGINT, details, context);
  } else {
    hook.previous.sa_handler(SIGINT);
  }
}

void handle(int, siginfo_t* details, void* context) {
  // The host's handler comes first, so that it has run by the time that any thread sees the reaction.
  if (!hook.keepsNext.exchange(false)) passToPrevious(details, context);
  ++hook.reacting;
  if (const std::function<void()>* react = hook.react) (*react)();
  --hook.reacting;
}

/// Puts `wanted` in place, unless that displaces something that `mayDisplace` rejects. Looking first would take another
/// system call in the usual case.
template <class Test>
void replaceAction(const struct sigaction& wanted, struct sigaction& displaced, const Test& mayDisplace) {
  sigaction(SIGINT, &wanted, &displaced);
  if (!mayDisplace(displaced)) sigaction(SIGINT, &displaced, nullptr);
}

/// A handler that the host has set in the meantime stays.
void unhook() {
  struct sigaction displaced{};
  replaceAction(hook.previous, displaced, [](const struct sigaction& found) { return found.sa_sigaction == handle; });
  hook.react = nullptr;
}

/// A child that another thread forked has nobody to end the hook.
void unhookInChild() {
  hook.reacting = 0;
  if (hook.owner == std::thread::id() || hook.owner == std::this_thread::get_id()) return;
  unhook();
  hook.owner = std::thread::id();
}

const AfterFork kRepair(unhookInChild);

}  // namespace

InterruptHook::InterruptHook(std::function<void()> react, PassOn passOn) : react_(std::move(react)) {
  if (std::thread::id nobody; !hook.owner.compare_exchange_strong(nobody, std::this_thread::get_id())) {
    refuse("only one CancelOnInterrupt may live at a time");
  }
  hook.keepsNext.store(passOn == PassOn::AfterTheFirst, std::memory_order_release);
  hook.react.store(&react_, std::memory_order_release);
  struct sigaction ours{};
  ours.sa_sigaction = handle;
  ours.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  replaceAction(ours, hook.previous, [](const struct sigaction& found) { return found.sa_handler != SIG_IGN; });
}

InterruptHook::~InterruptHook() {
  unhook();
  while (hook.reacting != 0) std::this_thread::yield();
  hook.owner.store(std::thread::id(), std::memory_order_release);
}

}  // namespace wavelane::process
