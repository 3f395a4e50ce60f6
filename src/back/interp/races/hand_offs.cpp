#include "back/interp/races/hand_offs.h"

#include <algorithm>

#include "wavelane/error.h"

namespace wavelane::interp {
namespace {

uintptr_t wordOf(const void* flag) { return reinterpret_cast<uintptr_t>(flag) / sizeof(uint32_t); }

void raise(std::vector<uint32_t>& times, size_t index, uint32_t time) {
  if (times.size() <= index) times.resize(index + 1);
  times[index] = std::max(times[index], time);
}

uint32_t timeAt(const std::vector<uint32_t>& times, size_t index) { return index < times.size() ? times[index] : 0; }

}  // namespace

void HandOffs::clear() {
  if (!empty()) *this = {};
}

void HandOffs::startGroup() {
  observed_.clear();
  if (known_ == kNone) return;
  ++group_;
  known_ = kNone;
  unexplored_ = {};
  knowledge_ = {};
}

HandOffs::Link HandOffs::add(const Node& node) {
  if (nodes_.size() == INT32_MAX) throw DeviceError("the check device follows at most 2^31 hand-offs in a dispatch");
  nodes_.push_back(node);
  return static_cast<Link>(2 * nodes_.size());
}

bool HandOffs::includesKnown(Link whole) {
  return known_ == kNone || (known_ | kWhole) == whole || nodeOf(whole).parents[1] == known_;
}

void HandOffs::release(const void* flag, const Clock& clock, uint32_t thread, const Published& published) {
  const auto sinceStart = [&](uint64_t time) { return static_cast<uint32_t>(time - clock.start); };
  Release release{.groupStart = clock.start, .group = sinceStart(published.group)};
  // Straight after a barrier every thread says the same, and they share one node.
  if (std::max(published.wave, published.own) > published.group) {
    release.thread = thread;
    release.wave = sinceStart(published.wave);
    release.own = sinceStart(published.own);
  }
  if (release.publishesNothing()) return;

  Link& latest = latest_[wordOf(flag) / kFlagsInPage][wordOf(flag) % kFlagsInPage];
  if (latest != kNone && release == nodeOf(latest) && includesKnown(latest)) return;
  const Node node{release, {latest, known_}};
  const auto last = static_cast<Link>(2 * nodes_.size());
  if (last != kNone && known_ == last && nodeOf(last).publishesNothing() && nodeOf(last).parents[0] == latest) {
    // An atomic that has just acquired its flag needs no second node.
    static_cast<Release&>(nodeOf(last)) = release;
    latest = last | kWhole;
  } else if (last != kNone && release == nodeOf(last) && node.parents == nodeOf(last).parents) {
    latest = last | kWhole;
  } else {
    latest = add(node) | kWhole;
  }
}

void HandOffs::observe(const void* flag) {
  const auto page = latest_.find(wordOf(flag) / kFlagsInPage);
  const Link latest = page != latest_.end() ? page->second[wordOf(flag) % kFlagsInPage] : kNone;
  if (latest == kNone) return;
  observed_.push_back(latest);
  // Threads that poll see the same few releases again and again.
  if (observed_.size() < observed_.capacity()) return;
  std::ranges::sort(observed_);
  observed_.erase(std::ranges::unique(observed_).begin(), observed_.end());
  observed_.reserve(2 * observed_.size());
}

void HandOffs::acquire() {
  for (const Link link : observed_) {
    Node& node = nodeOf(link);
    if (node.acquiredBy == group_) continue;
    node.acquiredBy = group_;
    latestAcquired_ =
        std::max<uint64_t>(latestAcquired_, node.groupStart + std::max({node.group, node.wave, node.own}));
    unexplored_.push(link);
    known_ = includesKnown(link) ? link : add({{.groupStart = nodes_.back().groupStart}, {link, known_}});
  }
  observed_.clear();
}

void HandOffs::explore(Link link, uint32_t waveSize) {
  const Node& node = nodeOf(link);
  if ((link & kWhole) != 0) {
    Knowledge& knowledge = knowledge_[node.groupStart];
    knowledge.group = std::max(knowledge.group, node.group);
    if (node.wave != 0) raise(knowledge.byWave, node.thread / waveSize, node.wave);
    if (node.own != 0) raise(knowledge.byThread, node.thread, node.own);
  }
  exploredBy_.resize(nodes_.size());
  uint32_t& exploredBy = exploredBy_[link / 2 - 1];
  if (exploredBy == group_) return;
  exploredBy = group_;
  for (const Link parent : node.parents) {
    if (parent != kNone) unexplored_.push(parent);
  }
}

bool HandOffs::covers(const Accesses& accesses, uint32_t waveSize) {
  while (!unexplored_.empty() && nodeOf(unexplored_.top()).groupStart >= accesses.groupStart) {
    const Link link = unexplored_.top();
    unexplored_.pop();
    explore(link, waveSize);
  }
  const auto found = knowledge_.find(accesses.groupStart);
  if (found == knowledge_.end()) return false;
  const Knowledge& knowledge = found->second;
  const uint32_t thread = accesses.latest.thread;
  uint32_t published = knowledge.group;
  if (accesses.scope <= ir::Scope::Wave) published = std::max(published, timeAt(knowledge.byWave, thread / waveSize));
  if (accesses.scope == ir::Scope::Thread) published = std::max(published, timeAt(knowledge.byThread, thread));
  return accesses.latest.time - accesses.groupStart < published;
}

}  // namespace wavelane::interp
