#include "driver/commands/dispatch.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <unordered_map>
#include <vector>

#include "driver/commands/arguments.h"
#include "driver/device.h"
#include "driver/pipelines/pipeline.h"
#include "driver/queues/queue.h"

namespace wavelane::driver {
namespace {

Shader& shaderOf(const RecordedDispatch& dispatch) { return *dispatch.state.pipeline->shader; }
bool isEmpty(const Size3& groups) { return std::ranges::count(groups, 0) != 0; }

void prepare(Device& device, const RecordedDispatch& dispatch) {
  const Shader& shader = shaderOf(dispatch);
  try {
    Arguments arguments(*device.backend, shader.kernel.entry, dispatch.state);
    shader.loaded.bind(arguments.bindings)->prepare(dispatch.grid.groups);
  } catch (const Error&) {
    // The dispatch will meet the same error, and report it in its turn.
  }
}

}  // namespace

void RecordedDispatch::run(Queue& queue) const {
  Device& device = queue.device;
  const std::lock_guard lock(device.execution);
  Size3 groups = grid.groups;
  if (grid.counts) {
    device.observer->readsCounts(queue, *state.pipeline, *grid.counts);
    std::memcpy(groups.data(), grid.counts->data(), sizeof groups);
  }
  if (isEmpty(groups)) return;

  Shader& shader = shaderOf(*this);
  Arguments arguments(*device.backend, shader.kernel.entry, state);
  const std::unique_ptr<runtime::Launch> launch = shader.loaded.bind(arguments.bindings);
  const Dispatch dispatch{*state.pipeline, arguments.bindings, *launch, grid.first, groups};
  device.observer->dispatch(queue, dispatch,
                            [&] { shader.loaded.run([&] { launch->dispatchFrom(grid.first, groups); }); });
  shader.hasRun = true;
}

void compileAhead(Device& device, std::span<const std::shared_ptr<const RecordedDispatch>> dispatches) {
  // A shader compiles one variant at a time, so one thread takes all of its dispatches.
  std::vector<std::vector<const RecordedDispatch*>> tasks;
  std::unordered_map<const Shader*, size_t> taskOf;
  for (const std::shared_ptr<const RecordedDispatch>& dispatch : dispatches) {
    const Shader& shader = shaderOf(*dispatch);
    if (shader.hasRun || isEmpty(dispatch->grid.groups)) continue;
    const auto [place, isNew] = taskOf.try_emplace(&shader, tasks.size());
    if (isNew) tasks.emplace_back();
    tasks[place->second].push_back(dispatch.get());
  }
  if (tasks.size() < 2) return;

  // The largest go first, so that the threads end together.
  std::ranges::sort(tasks, std::greater(), [](const auto& task) { return shaderOf(*task[0]).kernel.instCount(); });
  std::atomic<size_t> next = 0;
  const std::lock_guard lock(device.execution);
  device.compilers.share(std::min<size_t>(device.compilers.count(), tasks.size()), [&](unsigned) {
    for (size_t task = next++; task < tasks.size(); task = next++) {
      for (const RecordedDispatch* dispatch : tasks[task]) prepare(device, *dispatch);
    }
  });
}

}  // namespace wavelane::driver
