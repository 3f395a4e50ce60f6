#include "back/cpu/dispatch/dispatcher.h"

#include <cstring>

#include "back/cpu/dispatch/pack_runner.h"
#include "back/cpu/dispatch/waiting_runner.h"

namespace wavelane::cpu {
namespace {

uint64_t groupsOf(const host::Dispatch& dispatch) {
  return uint64_t{dispatch.groups[0]} * dispatch.groups[1] * dispatch.groups[2];
}

}  // namespace

Dispatcher::Dispatcher(KernelDescription kernel, CodeSource codeFor)
    : kernel_(std::move(kernel)), codeFor_(std::move(codeFor)) {}

host::Dispatch Dispatcher::regrouped(host::Dispatch dispatch) const {
  dispatch.groups[0] *= kernel_.groupsPerDeclaredGroup;
  dispatch.firstGroup[0] *= kernel_.groupsPerDeclaredGroup;
  return dispatch;
}

Variant Dispatcher::variantFor(const host::Dispatch& dispatch, unsigned workers) const {
  const uint64_t threadsPerWorker = groupsOf(dispatch) * kernel_.threadsPerGroup / workers;
  return {kernel_.layouts.choose(dispatch.firstGroup[0], dispatch.groups[0]),
          canBatch(kernel_, dispatch.bindings, threadsPerWorker)};
}

Runner& Dispatcher::runnerFor(const Variant& variant) {
  const std::scoped_lock lock(runnersMutex_);
  for (const auto& [known, runner] : runners_) {
    if (known == variant) return *runner;
  }
  if (kernel_.resumable) {
    runners_.emplace_back(variant, std::make_unique<WaitingRunner>(kernel_, variant, codeFor_(variant)));
  } else {
    runners_.emplace_back(variant, std::make_unique<PackRunner>(kernel_, variant, codeFor_(variant)));
  }
  return *runners_.back().second;
}

/// Puts a zero-padded copy in place of each constant buffer that is shorter than what the code reads unchecked.
const host::Binding* Dispatcher::withWholeConstants(const host::Binding* bindings) {
  const size_t count = kernel_.resources.size();
  paddedBindings_.clear();
  for (size_t i = 0; i < count; ++i) {
    const uint32_t needed = kernel_.resources[i].uncheckedBytes;
    if (needed == 0) continue;
    const uint32_t size = bindings[i].count != 0 ? bindings[i].descriptors->size : 0;
    if (size >= needed) continue;
    if (paddedBindings_.empty()) paddedBindings_.assign(bindings, bindings + count);
    paddedConstants_.resize(count);
    auto& [descriptor, bytes] = paddedConstants_[i];
    bytes.assign(needed, std::byte{0});
    if (size != 0) std::memcpy(bytes.data(), bindings[i].descriptors->data, size / 2 * 2);
    descriptor = {.data = bytes.data(), .size = needed};
    paddedBindings_[i] = {&descriptor, 1};
  }
  return paddedBindings_.empty() ? bindings : paddedBindings_.data();
}

void Dispatcher::prepare(const host::Dispatch* dispatch, const Workers& workers) {
  if (dispatch != nullptr) {
    runnerFor(variantFor(regrouped(*dispatch), workers.count()));
    return;
  }
  constexpr uint32_t kManyGroups = 1024;
  runnerFor({kernel_.layouts.choose(0, kManyGroups), !kernel_.batches.empty()});
}

void Dispatcher::run(const host::Dispatch& dispatch, Workers& workers) {
  if (groupsOf(dispatch) == 0) return;
  const std::scoped_lock lock(turn_);
  host::Dispatch own = regrouped(dispatch);
  own.bindings = withWholeConstants(own.bindings);
  runnerFor(variantFor(own, workers.count())).run(own, workers);
}

}  // namespace wavelane::cpu
