// The work of a device, in order: many commands to a submission, with a barrier wherever one depends on another.
//
// A clock ticks with each command. Each resource keeps the times of its last read and write, and the stream keeps the
// time of its last barrier. A command needs a new barrier if it conflicts with a use that is later than that.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <span>

#include "runtime/backend/cancellation.h"
#include "runtime/gpu/queue/batch.h"
#include "runtime/gpu/queue/pacer.h"
#include "runtime/gpu/samplers.h"

namespace wavelane::gpu {

/// When a resource was last written and read, by shaders and by anything else, on a Stream's clock.
struct History {
  struct Times {
    uint64_t written = 0;
    uint64_t read = 0;
  };
  Times byShaders;
  Times byOthers;
};

struct Use {
  History* history = nullptr;
  bool writes = false;
  bool byShader = false;  ///< Through storage or sampling, which a cheaper barrier orders.
};

class Stream {
 public:
  Stream(Context& context, runtime::Cancellation& cancellation)
      : context_(context),
        allocator_(context),
        samplers_(context),
        cancellation_(cancellation),
        pacer_(*this, cancellation) {}

  const Context& context() const { return context_; }
  Allocator& allocator() { return allocator_; }
  Samplers& samplers() { return samplers_; }
  Pacer& pacer() { return pacer_; }

  /// Where to record the next command, after any barrier that its uses need.
  Batch& prepare(std::span<const Use> uses);
  Batch& prepare(std::initializer_list<Use> uses) { return prepare(std::span(uses)); }
  /// Differs for each batch.
  uint64_t batchNumber() const { return batchNumber_; }
  /// Binds what the batch does not have bound yet.
  void bind(VkPipeline pipeline, VkPipelineLayout layout, VkDescriptorSet set);
  /// Orders everything before with everything after, the host's reads included.
  void fence();

  void submit();
  /// A wait that is cancelled throws, and the work goes on. Work that was given up may never end, so later waits for it
  /// have a time limit.
  enum class IfCancelled : uint8_t { GiveUpWork, KeepWork };
  /// For a batch that has been submitted, and all before it.
  void waitFor(uint64_t batch, IfCancelled ifCancelled = IfCancelled::GiveUpWork);
  void finish(IfCancelled ifCancelled = IfCancelled::GiveUpWork);
  /// Like finish(), but with nobody left to tell of a failure.
  void drain() noexcept;

  /// Destroys an object once the work so far has run. Its bytes count toward a limit, at which reclaim() waits.
  void retire(std::shared_ptr<const void> object, size_t bytes = 0);
  void reclaim(size_t forBytes);

  /// Has `work` record into an application's command buffer. The result must live until that has run.
  std::shared_ptr<void> recordInto(VkCommandBuffer commands, const std::function<void()>& work);
  bool lending() const { return lending_; }
  /// For setting up a new resource, which cannot wait for a command buffer that the application may never submit.
  void onOwnQueue(const std::function<void()>& work);
  /// Throws an InputError if work is going to an application's command buffer.
  void requireOwnCommands(std::string_view toDo) const;

 private:
  Batch& current();
  void start(std::shared_ptr<Batch> batch);
  void lend(std::shared_ptr<Batch> batch);
  void requireWorking() const;
  void waitForOldest(IfCancelled ifCancelled = IfCancelled::GiveUpWork);
  void barrier(VkPipelineStageFlags stages, VkAccessFlags written, VkAccessFlags accessed);

  Context& context_;
  Allocator allocator_;
  Samplers samplers_;
  runtime::Cancellation& cancellation_;
  Pacer pacer_;

  std::shared_ptr<Batch> open_;
  std::deque<std::pair<uint64_t, std::shared_ptr<Batch>>> running_;
  std::vector<std::shared_ptr<Batch>> idle_;
  std::vector<std::weak_ptr<Batch>> lent_;
  bool lending_ = false;
  /// Why some work never ran, after which not even a new resource is sure to have been cleared.
  std::string failure_;
  uint64_t batchNumber_ = 0;
  uint64_t givenUpThrough_ = 0;        ///< The last batch that a cancellation gave up.
  std::chrono::seconds patience_{10};  ///< With each of those.
  uint32_t commandsInBatch_ = 0;
  size_t retiredBytes_ = 0;
  VkPipeline boundPipeline_ = VK_NULL_HANDLE;
  VkDescriptorSet boundSet_ = VK_NULL_HANDLE;

  uint64_t clock_ = 0;
  uint64_t shadersOrderedTo_ = 0;
  uint64_t allOrderedTo_ = 0;
};

/// Holds an object that work may use.
template <class T>
class Retiring {
 public:
  Retiring(Stream& stream, std::shared_ptr<T> object, size_t bytes = 0)
      : stream_(stream), object_(std::move(object)), bytes_(bytes) {}
  Retiring(Retiring&&) noexcept = default;
  ~Retiring() {
    if (object_) stream_.retire(std::move(object_), bytes_);
  }

  T* get() const { return object_.get(); }

 private:
  Stream& stream_;
  std::shared_ptr<T> object_;
  size_t bytes_;
};

}  // namespace wavelane::gpu
