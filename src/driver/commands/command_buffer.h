#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "driver/api/object.h"
#include "driver/commands/dispatch.h"
#include "driver/observer.h"

namespace wavelane::driver {

class Queue;

/// Each vkCmd function copies its arguments into a function, which the queue's thread calls later. Commands run in
/// order, each to its end, which satisfies every barrier.
class CommandBuffer : public Handled<CommandBuffer, VkCommandBuffer> {
 public:
  using Command = std::function<void(Queue&)>;

  explicit CommandBuffer(Device& owner) : device(owner) {}

  /// For a command that touches no memory of the device's, or takes the device's `execution` itself.
  void record(Command command) { commands_.push_back(std::move(command)); }
  /// The barriers of the bytes that `transfer` lists are checked, as those of the transfer stage.
  void recordTransfer(Transfer transfer, std::function<void()> run);
  /// With the present `state`.
  void recordDispatch(const Grid& grid);
  void recordCall(const CommandBuffer& secondary);

  /// Back to before the first command.
  void reset();
  void run(Queue& queue) const;

  Device& device;
  /// As the commands so far leave it.
  ComputeState state;
  /// Of the first command that could not be recorded.
  VkResult failure = VK_SUCCESS;

 private:
  std::vector<Command> commands_;
  /// Those of the commands, and of the secondary buffers' commands, whose shaders had not run when they were recorded.
  std::vector<std::shared_ptr<const RecordedDispatch>> coldDispatches_;
};

}  // namespace wavelane::driver
