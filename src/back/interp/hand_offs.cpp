#include "back/interp/hand_offs.h"

#include <algorithm>
#include <utility>

#include "wavelane/error.h"

namespace wavelane::interp {
namespace {

uintptr_t wordOf(const void* flag) { return reinterpret_cast<uintptr_t>(flag) / sizeof(uint32_t); }

}  // namespace

void HandOffs::startGroup() {
  if (known_ == kNone) return;
  ++group_;
  known_ = kNone;
  unexplored_ = {};
  published_ = {};
}

HandOffs::Link HandOffs::add(const Node& node) {
  if (nodes_.size() == INT32_MAX) throw DeviceError("the check device follows at most 2^31 hand-offs in a dispatch");
  nodes_.push_back(node);
  return static_cast<Link>(2 * nodes_.size());
}

bool HandOffs::includesKnown(Link whole) {
  return known_ == kNone || (known_ | kWhole) == whole || nodeOf(whole).parents[1] == known_;
}

void HandOffs::release(const void* flag, const Clock& clock, uint32_t thread) {
  // Straight after a barrier every thread says the same.
  const bool ownNews = clock.now > clock.synced;
  const Release release{clock.start, static_cast<uint32_t>(clock.synced - clock.start),
                        static_cast<uint32_t>(clock.now - clock.start), static_cast<uint16_t>(ownNews ? thread : 0)};
  Link& latest = latest_[wordOf(flag) / kFlagsInPage][wordOf(flag) % kFlagsInPage];
  if (latest != kNone && release == nodeOf(latest) && includesKnown(latest)) return;
  const Node node{release, {latest, known_}};
  const auto last = static_cast<Link>(2 * nodes_.size());
  if (last != kNone && known_ == last && nodeOf(last).fenced == 0 && nodeOf(last).parents[0] == latest) {
    // An atomic that has just acquired its flag needs no second node.
    static_cast<Release&>(nodeOf(last)) = release;
    latest = last | kWhole;
  } else if (last != kNone && release == nodeOf(last) && node.parents == nodeOf(last).parents) {
    latest = last | kWhole;
  } else {
    latest = add(node) | kWhole;
  }
}

void HandOffs::acquire(const void* flag) {
  const auto page = latest_.find(wordOf(flag) / kFlagsInPage);
  const Link latest = page != latest_.end() ? page->second[wordOf(flag) % kFlagsInPage] : kNone;
  if (latest == kNone || latest == known_ || (known_ != kNone && nodeOf(known_).parents[0] == latest)) return;
  unexplored_.push(latest);
  known_ = includesKnown(latest) ? latest : add({{nodes_.back().groupStart}, {latest, known_}});
}

void HandOffs::explore(Link link) {
  const Node& node = nodeOf(link);
  if ((link & kWhole) != 0) {
    Published& published = published_[node.groupStart];
    published.synced = std::max(published.synced, node.synced);
    if (published.fenced.size() <= node.thread) published.fenced.resize(node.thread + 1);
    published.fenced[node.thread] = std::max(published.fenced[node.thread], node.fenced);
  }
  exploredBy_.resize(nodes_.size());
  if (std::exchange(exploredBy_[link / 2 - 1], group_) == group_) return;
  for (const Link parent : node.parents) {
    if (parent != kNone) unexplored_.push(parent);
  }
}

bool HandOffs::covers(ShadowWord access, uint64_t groupStart) {
  while (!unexplored_.empty() && nodeOf(unexplored_.top()).groupStart >= groupStart) {
    const Link link = unexplored_.top();
    unexplored_.pop();
    explore(link);
  }
  const auto found = published_.find(groupStart);
  if (found == published_.end()) return false;
  const auto& [synced, fenced] = found->second;
  const uint64_t time = access.time() - groupStart;
  return time < synced ||
         (!access.has(ShadowWord::kManyThreads) && access.thread() < fenced.size() && time < fenced[access.thread()]);
}

}  // namespace wavelane::interp
