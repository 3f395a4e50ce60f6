#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "back/workers/workers.h"
#include "driver/api/object.h"
#include "driver/observer.h"
#include "driver/physical/physical_device.h"
#include "driver/queues/signals.h"
#include "runtime/backend/backend.h"

namespace wavelane::driver {

class Queue;

/// A `cpu` or `check` backend, with the queues that take turns on it.
struct Device : Handled<Device, VkDevice> {
  Device(const PhysicalDevice& owner, const VkDeviceCreateInfo& info);
  /// Ends the work that is still under way.
  ~Device();

  /// Stops every queue, for good.
  void lose();

  /// Whether the application enabled the feature, or an extension that brings the command.
  bool hasFeature(std::string_view feature) const { return features.contains(feature); }
  bool hasCommand(std::string_view command) const { return commands.contains(command); }

  const PhysicalDevice& physical;
  const std::set<std::string_view> features;
  const std::set<std::string_view> commands;
  const VulkanRules rules;
  const std::unique_ptr<runtime::Backend> backend;
  const std::unique_ptr<Observer> observer;
  /// Held while a command runs, since a dispatch takes all the backend's workers.
  std::mutex execution;
  /// For compiling ahead, with `execution` held.
  Workers compilers{physical.settings.device.threads};
  Signals signals;
  /// For the names and the private data of objects.
  std::mutex labels;
  std::vector<std::unique_ptr<Queue>> queues;
};

}  // namespace wavelane::driver
