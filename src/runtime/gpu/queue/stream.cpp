#include "runtime/gpu/queue/stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace wavelane::gpu {
namespace {

/// Enough that a submission's cost vanishes, and few enough that the GPU starts while the host goes on recording.
constexpr uint32_t kCommandsInBatch = 512;
constexpr size_t kMaxRunningBatches = 8;
constexpr size_t kMaxRetiredBytes = size_t{512} << 20;
constexpr uint64_t kPollNanoseconds = 10'000'000;

class AtScopeEnd {
 public:
  explicit AtScopeEnd(std::function<void()> action) : action_(std::move(action)) {}
  ~AtScopeEnd() { action_(); }

 private:
  std::function<void()> action_;
};

template <class Call>
auto notingFailure(std::string& failure, const Call& call) try {
  return call();
} catch (const DeviceError& error) {
  failure = error.what();
  throw;
}

}  // namespace

void Stream::waitForOldest(IfCancelled ifCancelled) {
  const uint64_t number = running_.front().first;
  const std::shared_ptr<Batch> oldest = running_.front().second;
  const auto start = std::chrono::steady_clock::now();
  while (!notingFailure(failure_, [&] { return oldest->waitFor(kPollNanoseconds); })) {
    if (cancellation_.raised) {
      if (ifCancelled == IfCancelled::GiveUpWork) givenUpThrough_ = running_.back().first;
      cancellation_.stop();
    }
    if (number <= givenUpThrough_ && std::chrono::steady_clock::now() - start > patience_)
      throw DeviceError("the GPU is still running work that was cancelled, and Vulkan cannot stop it");
  }
  running_.pop_front();
  oldest->reset();
  idle_.push_back(oldest);
}

void Stream::waitFor(uint64_t batch, IfCancelled ifCancelled) {
  while (!running_.empty() && running_.front().first <= batch) waitForOldest(ifCancelled);
}

void Stream::start(std::shared_ptr<Batch> batch) {
  open_ = std::move(batch);
  ++batchNumber_;
  commandsInBatch_ = 0;
  boundPipeline_ = VK_NULL_HANDLE;
  boundSet_ = VK_NULL_HANDLE;
}

Batch& Stream::current() {
  if (open_) return *open_;
  requireWorking();
  if (running_.size() >= kMaxRunningBatches) waitForOldest();
  if (idle_.empty()) idle_.push_back(std::make_shared<Batch>(context_, allocator_));
  idle_.back()->begin();
  start(std::move(idle_.back()));
  idle_.pop_back();
  // The application may have submitted anything since.
  if (!context_.ownInstance) fence();
  return *open_;
}

void Stream::barrier(VkPipelineStageFlags stages, VkAccessFlags written, VkAccessFlags accessed) {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, written, written | accessed};
  context_.api.CmdPipelineBarrier(current().commands(), stages & ~VK_PIPELINE_STAGE_HOST_BIT, stages, 0, 1, &memory, 0,
                                  nullptr, 0, nullptr);
  shadersOrderedTo_ = clock_;
}

void Stream::fence() {
  barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
          VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_HOST_READ_BIT);
  allOrderedTo_ = clock_;
}

Batch& Stream::prepare(std::span<const Use> uses) {
  if (commandsInBatch_ >= kCommandsInBatch && !lending_) submit();
  Batch& batch = current();
  uint64_t amongShaders = 0;
  uint64_t withOthers = 0;
  for (const Use& use : uses) {
    const auto conflict = [&](const History::Times& times) {
      return std::max(times.written, use.writes ? times.read : 0);
    };
    uint64_t& withShaders = use.byShader ? amongShaders : withOthers;
    withShaders = std::max(withShaders, conflict(use.history->byShaders));
    withOthers = std::max(withOthers, conflict(use.history->byOthers));
  }
  if (withOthers > allOrderedTo_) {
    barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
            VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT |
                VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
    allOrderedTo_ = clock_;
  } else if (amongShaders > shadersOrderedTo_) {
    barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_SHADER_READ_BIT);
  }

  ++clock_;
  ++commandsInBatch_;
  for (const Use& use : uses) {
    History::Times& times = use.byShader ? use.history->byShaders : use.history->byOthers;
    (use.writes ? times.written : times.read) = clock_;
  }
  return batch;
}

void Stream::bind(VkPipeline pipeline, VkPipelineLayout layout, VkDescriptorSet set) {
  const Api& api = context_.api;
  if (std::exchange(boundPipeline_, pipeline) != pipeline) {
    api.CmdBindPipeline(open_->commands(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  }
  if (std::exchange(boundSet_, set) != set) {
    api.CmdBindDescriptorSets(open_->commands(), VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
  }
}

void Stream::submit() {
  if (!open_) return;
  if (!context_.ownInstance) fence();
  std::shared_ptr<Batch> batch = std::exchange(open_, nullptr);
  requireWorking();
  notingFailure(failure_, [&] { batch->submit(); });
  running_.emplace_back(batchNumber_, std::move(batch));
}

void Stream::finish(IfCancelled ifCancelled) {
  requireOwnCommands("wait for the device");
  submit();
  waitFor(batchNumber_, ifCancelled);
  retiredBytes_ = 0;
  requireWorking();
}

void Stream::drain() noexcept {
  cancellation_.raised = false;
  patience_ = std::chrono::seconds(1);
  try {
    submit();
  } catch (const std::exception&) {
    // What is running must end all the same.
  }
  try {
    waitFor(batchNumber_);
  } catch (const std::exception&) {
    // A lost device's objects may be destroyed, but not those of work that goes on.
    context_.hung = failure_.empty() && !running_.empty();
  }
}

void Stream::requireWorking() const {
  if (!failure_.empty()) throw DeviceError("the device must be opened again, since " + failure_);
}

void Stream::retire(std::shared_ptr<const void> object, size_t bytes) {
  std::erase_if(lent_, [](const std::weak_ptr<Batch>& batch) { return batch.expired(); });
  for (const std::weak_ptr<Batch>& batch : lent_) batch.lock()->keep(object);
  if (!running_.empty()) running_.back().second->keep(object);
  if (open_) open_->keep(std::move(object));
  if (open_ || !running_.empty()) retiredBytes_ += bytes;
}

void Stream::reclaim(size_t forBytes) {
  if (retiredBytes_ != 0 && retiredBytes_ + forBytes > kMaxRetiredBytes && !lending_) finish();
}

std::shared_ptr<void> Stream::recordInto(VkCommandBuffer commands, const std::function<void()>& work) {
  requireOwnCommands("record into another command buffer");
  submit();
  requireWorking();
  const auto batch = std::make_shared<Batch>(context_, allocator_, commands);
  lent_.push_back(batch);
  lend(batch);
  const AtScopeEnd stopLending([this] {
    fence();
    open_ = nullptr;
    lending_ = false;
  });
  work();
  return batch;
}

void Stream::lend(std::shared_ptr<Batch> batch) {
  start(std::move(batch));
  lending_ = true;
  fence();
}

void Stream::onOwnQueue(const std::function<void()>& work) {
  if (!lending_) return work();
  const std::shared_ptr<Batch> lent = std::exchange(open_, nullptr);
  const AtScopeEnd resumeLending([&] { lend(lent); });
  lending_ = false;
  work();
  submit();
}

void Stream::requireOwnCommands(std::string_view toDo) const {
  if (lending_) throw InputError(fmt::format("cannot {} while recording into the application's command buffer", toDo));
}

}  // namespace wavelane::gpu
