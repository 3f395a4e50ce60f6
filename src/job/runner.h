#pragma once

#include <map>
#include <string>
#include <vector>

#include "job/plan.h"
#include "job/resources.h"

namespace wavelane::job {

/// A job on a device. The plan must outlive it.
class Runner {
 public:
  /// Creates and fills the resources.
  Runner(const Plan& plan, Device device);

  const Plan& plan() const { return plan_; }
  const Device& device() const { return device_; }
  /// What a name stands for now, after any swaps.
  const Held& operator[](ResourceId name) const { return resources_[meanings_[name]]; }

  /// Checks every dispatch and makes its machine code, with nothing run.
  void prepare();
  void run();
  /// Any step but a repeat.
  void execute(const Step& step);

  /// The names of the resources that a step may change.
  std::vector<ResourceId> outputs(const Step& step) const;
  /// The kernels of a dispatch for the names' present meanings, one for each pass.
  std::vector<Kernel>& kernels(const Dispatch& dispatch);

  /// Between prepare() and the first run: keeps what rewind() needs.
  void remember();
  /// Undoes whatever of a run could change the next: swaps, counters, and contents that were read before they changed.
  void rewind();

 private:
  enum class Use : uint8_t { None, Read, Written, ReadThenWritten };

  void prepare(const std::vector<Step>& steps);
  void prepare(const Step& step);
  void prepare(const Dispatch& dispatch);
  void noteRead(ResourceId name);
  void noteWritten(ResourceId name);
  void dispatch(const Dispatch& dispatch);
  /// None for an indirect dispatch.
  Size3 groupsOf(const Dispatch& dispatch, const Kernel& kernel) const;

  const Plan& plan_;
  Device device_;
  std::vector<Held> resources_;
  std::vector<ResourceId> meanings_;
  /// For each dispatch, by the resources that it binds.
  std::vector<std::map<std::vector<ResourceId>, std::vector<Kernel>>> kernels_;
  std::vector<ResourceId> bound_;
  std::vector<Use> uses_;
  std::vector<std::pair<ResourceId, Resource>> remembered_;
};

}  // namespace wavelane::job
