// Joins the three parts of the back end: the compiler, the JIT that loads its objects, and the dispatcher.
#include <fmt/core.h>

#include <deque>
#include <mutex>
#include <utility>

#include "back/cpu/compile/cached_compiler.h"
#include "back/cpu/cpu.h"
#include "back/cpu/dispatch/dispatcher.h"
#include "back/cpu/dispatch/waiting_runner.h"
#include "back/cpu/jit/loader.h"
#include "back/cpu/wave/lower_addresses.h"
#include "passes/address_aliases.h"
#include "passes/run_pass.h"
#include "process/fork.h"
#include "process/isolation.h"
#include "support/diagnostics.h"

namespace wavelane::cpu {
namespace {

std::string causeOf(const EndlessWait& wait) {
  if (wait.place.kind == Suspension::Kind::PollsGroupShared || (wait.waitingGroups == 1 && wait.unstartedGroups == 0)) {
    return "every other wave is waiting too or has finished. A thread cannot wait for another of its own wave, as they "
           "run in lockstep";
  }
  if (wait.unstartedGroups == 0) return fmt::format("all {} unfinished groups are waiting", wait.waitingGroups);
  return fmt::format("all the {} groups that can run at once are waiting, so the other {} cannot start",
                     wait.waitingGroups, wait.unstartedGroups);
}

}  // namespace

struct Executable::State {
  State(ir::Kernel kernel, const Options& options)
      : entryPoint(kernel.entry.name),
        sources(kernel.sources),
        compiler(std::move(kernel), hostTarget(options.vectorBits), options.waveSize, options.cacheFolder),
        dispatcher(compiler.description(), [this](const Variant& variant) { return load(variant); }) {}

  Code load(const Variant& variant) {
    Code code;
    process::isolated([&] {
      Object object = compiler.compile(variant);
      const LoadedObject& loaded = objects.emplace_back(object.file, symbolOf(entryPoint));
      code = {std::move(object.code), reinterpret_cast<KernelFunction*>(loaded.address())};
    });
    return code;
  }

  std::string explain(const EndlessWait& wait) const {
    std::string message = fmt::format("in '{}', group ({}, {}, {}) waits in this loop for ever: {}", entryPoint,
                                      wait.group[0], wait.group[1], wait.group[2], causeOf(wait));
    if (!sources) return message;
    std::string text = describe(*sources, Severity::Error, Location{wait.place.location}, std::move(message)).text;
    if (text.ends_with('\n')) text.pop_back();
    return text;
  }

  const std::string entryPoint;
  const std::shared_ptr<const SourceMap> sources;
  CachedCompiler compiler;
  std::deque<LoadedObject> objects;
  Dispatcher dispatcher;
};

/// The kernel's slower form, which is compiled only if a dispatch needs it.
struct Executable::ForLargeAllocations {
  ir::Kernel kernel;
  Options options;
  process::ForkSafeMutex mutex;
  std::unique_ptr<State> state;
};

Executable::Executable(ir::Kernel kernel, const Options& options) {
  if (passes::findDeviceMemory(kernel)) large_.reset(new ForLargeAllocations{kernel.clone(), options});
  state_ = std::make_unique<State>(std::move(kernel), options);
}

Executable::~Executable() = default;

Executable::State& Executable::stateFor(const host::Dispatch* dispatch) const {
  if (!large_ || dispatch == nullptr || !dispatch->hasLargeAllocation) return *state_;
  const std::lock_guard lock(large_->mutex);
  if (large_->state) return *large_->state;
  process::isolated([&] {
    ir::Kernel kernel = large_->kernel.clone();
    RUN_PASS(lowerLargeAddresses, kernel);
    large_->state = std::make_unique<State>(std::move(kernel), large_->options);
  });
  return *large_->state;
}

void Executable::prepare(const host::Dispatch* dispatch, const Workers& workers) const {
  stateFor(dispatch).dispatcher.prepare(dispatch, workers);
}

void Executable::run(const host::Dispatch& dispatch, Workers& workers) const {
  try {
    stateFor(&dispatch).dispatcher.run(dispatch, workers);
  } catch (const EndlessWait& wait) {
    throw InputError(state_->explain(wait));
  }
}

}  // namespace wavelane::cpu
