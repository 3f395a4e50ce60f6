#include "driver/inspection/pending_accesses.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace wavelane::driver {
namespace {

using interp::ByteSet;
using interp::Touch;
using Stages = VkPipelineStageFlags2;

constexpr size_t kRememberedCommands = 64;
constexpr std::array kStages = {Stage::Indirect, Stage::Compute, Stage::Transfer};
constexpr Stages kEveryStage = ~Stages{0};
constexpr VkAccessFlags2 kAnyAccess = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT;

struct StageInfo {
  Stages bit;
  VkAccessFlags2 writes;
  VkAccessFlags2 reads;
  /// The middles of the flags' names.
  const char* stageName;
  const char* accessName;
};

const StageInfo& infoOf(Stage stage) {
  static constexpr StageInfo kInfos[] = {
      {VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT, 0, VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT, "DRAW_INDIRECT",
       "INDIRECT_COMMAND"},
      {VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, VK_ACCESS_2_SHADER_WRITE_BIT | VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT,
       VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_STORAGE_READ_BIT | VK_ACCESS_2_SHADER_SAMPLED_READ_BIT |
           VK_ACCESS_2_UNIFORM_READ_BIT,
       "COMPUTE_SHADER", "SHADER"},
      {VK_PIPELINE_STAGE_2_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT, VK_ACCESS_2_TRANSFER_READ_BIT, "TRANSFER",
       "TRANSFER"}};
  return kInfos[static_cast<size_t>(stage)];
}

/// With the stages that its shorthands stand for, and all kinds of transfer as one.
Stages named(Stages stages) {
  constexpr Stages kTransfers = VK_PIPELINE_STAGE_2_COPY_BIT | VK_PIPELINE_STAGE_2_BLIT_BIT |
                                VK_PIPELINE_STAGE_2_CLEAR_BIT | VK_PIPELINE_STAGE_2_RESOLVE_BIT;
  if ((stages & VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT) != 0) return kEveryStage;
  if ((stages & kTransfers) != 0) stages |= VK_PIPELINE_STAGE_2_TRANSFER_BIT;
  if ((stages & VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT) != 0) stages |= VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT;
  return stages;
}

/// The stages that a barrier waits for include those that come earlier in a pipeline.
Stages awaited(Stages source) {
  if ((source & VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT) != 0) return kEveryStage;
  if ((source & VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT) != 0) source |= VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT;
  return named(source);
}

/// And those that it holds back include the later ones.
Stages heldBack(Stages target) {
  if ((target & VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT) != 0) return kEveryStage;
  if ((target & VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT) != 0) target |= VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT;
  return named(target);
}

/// The stages to which it makes available writes visible.
Stages seeing(const Dependency& dependency) {
  Stages stages = 0;
  for (const Stage stage : kStages) {
    const StageInfo& info = infoOf(stage);
    if ((dependency.destinationAccess & (info.reads | info.writes | kAnyAccess)) != 0)
      stages |= info.bit & named(dependency.destinationStages);
  }
  return stages;
}

}  // namespace

bool PendingAccesses::State::isOrderedBefore(Stage later) const {
  return ((writes(touch) ? visibleTo : waiting) & infoOf(later).bit) != 0;
}

bool PendingAccesses::State::forbids(Stage later, Touch how) const {
  const bool bothTransfers = stage == Stage::Transfer && later == Stage::Transfer;
  return conflicts(touch, how) && !isOrderedBefore(later) && !bothTransfers;
}

std::vector<const ByteSet*> PendingAccesses::forbidden(Stage stage, Touch touch) const {
  std::vector<const ByteSet*> sets;
  for (const auto& [state, bytes] : pending_) {
    if (state.forbids(stage, touch)) sets.push_back(&bytes);
  }
  return sets;
}

PendingAccesses::Conflict PendingAccesses::explain(uintptr_t byte, Stage stage, Touch touch) const {
  // Where there was both a read and a write, the write asks for more.
  State earlier;
  for (const auto& [state, bytes] : pending_) {
    if (state.forbids(stage, touch) && bytes.firstAmong({byte, 1}) && !writes(earlier.touch)) earlier = state;
  }
  const StageInfo& from = infoOf(earlier.stage);
  const StageInfo& to = infoOf(stage);
  Conflict conflict{.wrote = writes(earlier.touch)};
  if ((earlier.waiting & to.bit) != 0)
    conflict.fix = "a barrier makes the one wait for the other, but does not cover these bytes or accesses; ";
  conflict.fix +=
      fmt::format("record a barrier between the two, from the stage {} to {}", from.stageName, to.stageName);
  if (conflict.wrote) {
    conflict.fix += fmt::format(", and from the access {}_WRITE to {}_{}", from.accessName, to.accessName,
                                writes(touch) ? "WRITE" : "READ");
  }
  const auto command = std::ranges::find_if(latest_, [&](const auto& entry) {
    return entry.first.stage == earlier.stage && entry.second[earlier.touch].firstAmong({byte, 1});
  });
  if (command != latest_.end()) conflict.earlier = &command->first;
  return conflict;
}

void PendingAccesses::add(CommandName command, interp::Footprint footprint) {
  for (const Touch touch : interp::kTouches) {
    if (footprint[touch].empty()) continue;
    footprint[touch].compact();
    pending_[{command.stage, touch}].add(footprint[touch]);
  }
  latest_.emplace_front(std::move(command), std::move(footprint));
  if (latest_.size() > kRememberedCommands) latest_.pop_back();
}

void PendingAccesses::insert(const State& state, ByteSet bytes) {
  if (bytes.empty() || std::ranges::all_of(kStages, [&](Stage later) { return state.isOrderedBefore(later); })) return;
  ByteSet& known = pending_[state];
  if (known.pageCount() < bytes.pageCount()) std::swap(known, bytes);
  known.add(bytes);
}

void PendingAccesses::apply(const Dependency& dependency) {
  for (auto& [before, bytes] : std::exchange(pending_, {})) {
    const StageInfo& own = infoOf(before.stage);
    State waitedFor = before;
    State covered = before;
    if ((awaited(dependency.sourceStages) & (own.bit | before.waiting)) != 0) {
      waitedFor.waiting |= heldBack(dependency.destinationStages);
      covered = waitedFor;
      covered.available |=
          writes(before.touch) && (dependency.sourceAccess & (own.writes | VK_ACCESS_2_MEMORY_WRITE_BIT)) != 0;
      if (covered.available) covered.visibleTo |= seeing(dependency);
    }
    if (dependency.range && covered != waitedFor) {
      insert(covered, bytes.extract(interp::Bytes::at(dependency.range->data(), dependency.range->size)));
      insert(waitedFor, std::move(bytes));
    } else {
      insert(covered, std::move(bytes));
    }
  }
}

void PendingAccesses::clear() {
  pending_.clear();
  latest_.clear();
}

}  // namespace wavelane::driver
