#include "back/interp/races.h"

#include <algorithm>

#include "back/interp/lanes.h"

namespace wavelane::interp {
namespace {

constexpr uint32_t kAllThreads = kMaxThreads;

uint64_t keyOf(uint64_t groupStart, uint32_t thread) { return groupStart * (kAllThreads + 1) + thread; }

}  // namespace

void HandOffs::startGroup() {
  ++group_;
  if (known_ == kNone) return;
  known_ = kNone;
  unexplored_ = {};
  publishedBefore_ = {};
}

uint32_t HandOffs::add(const Node& node) {
  nodes_.push_back(node);
  return static_cast<uint32_t>(nodes_.size() - 1);
}

void HandOffs::release(const void* flag, const Clock& clock, uint32_t thread) {
  uint32_t& latest = latest_.try_emplace(flag, kNone).first->second;
  if (latest != kNone) {
    // A thread that spins on an atomic says the same each time.
    const Node& last = nodes_[latest];
    if (last.fenced == clock.now && last.synced == clock.synced && last.thread == thread && last.parents[1] == known_)
      return;
  }
  latest = add({{latest, known_}, clock.start, clock.now, clock.synced, thread});
}

void HandOffs::acquire(const void* flag) {
  const auto latest = latest_.find(flag);
  if (latest == latest_.end() || (known_ != kNone && nodes_[known_].parents[0] == latest->second)) return;
  unexplored_.push(latest->second);
  known_ = add({{latest->second, known_}, nodes_.back().groupStart});
}

bool HandOffs::covers(ShadowWord access, uint64_t groupStart) {
  while (!unexplored_.empty() && nodes_[unexplored_.top()].groupStart >= groupStart) {
    Node& node = nodes_[unexplored_.top()];
    unexplored_.pop();
    if (node.seenBy == group_) continue;
    node.seenBy = group_;
    for (uint32_t parent : node.parents) {
      if (parent != kNone) unexplored_.push(parent);
    }
    for (const auto& [thread, time] : {std::pair(node.thread, node.fenced), std::pair(kAllThreads, node.synced)}) {
      uint64_t& before = publishedBefore_[keyOf(node.groupStart, thread)];
      before = std::max(before, time);
    }
  }
  const auto published = [&](uint32_t thread) { return access.time() < publishedBefore_[keyOf(groupStart, thread)]; };
  return known_ != kNone &&
         (published(kAllThreads) || (!access.has(ShadowWord::kManyThreads) && published(access.thread())));
}

}  // namespace wavelane::interp
