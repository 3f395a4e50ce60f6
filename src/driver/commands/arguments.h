#pragma once

#include <memory>
#include <vector>

#include "driver/commands/compute_state.h"
#include "runtime/backend/backend.h"

namespace wavelane::driver {

/// The resources of a dispatch, as the backend takes them. It is made when the dispatch runs, because an application
/// may update descriptors after it has bound them. It keeps their memory alive.
class Arguments {
 public:
  /// The state must outlive it. Throws InputError where the pipeline uses a binding that the sets lack.
  Arguments(runtime::Backend& backend, const EntryPointInfo& entry, const ComputeState& state);

  runtime::Bindings bindings;

 private:
  std::vector<runtime::Bound> elementsAt(uint32_t number, const ResourceInfo& resource);
  runtime::Bound hold(const Descriptor& descriptor);
  void addCounters(const ResourceInfo& resource, std::vector<runtime::Bound>& elements);

  runtime::Backend& backend_;
  const ComputeState& state_;
  std::vector<std::shared_ptr<const void>> held_;
};

}  // namespace wavelane::driver
