#include "runtime/gpu/queue/pacer.h"

#include <chrono>

#include "runtime/gpu/queue/stream.h"

namespace wavelane::gpu {
namespace {

constexpr double kMostQueuedSeconds = 0.02;
/// Those of a slow software driver.
constexpr double kSecondsForByte = 1e-9;
constexpr double kSecondsForCommand = 1e-5;

}  // namespace

bool Pacer::isPacing() {
  if (stream_.lending()) return false;
  const bool pacing = cancellation_.timeouts != 0;
  if (!pacing) queuedUnpaced_ = true;
  return pacing;
}

void Pacer::transfer(size_t bytes) {
  if (isPacing()) makeRoom(kSecondsForCommand + kSecondsForByte * static_cast<double>(bytes));
}

bool Pacer::mustTime(const Cost& cost, uint64_t groups) {
  const bool known = cost.epoch == epoch_ && groups <= cost.groups && cost.seconds < kMostQueuedSeconds;
  if (known) {
    makeRoom(cost.seconds);
  } else {
    catchUp();
  }
  return !known;
}

void Pacer::makeRoom(double seconds) {
  if (queuedUnpaced_ || queuedSeconds_ + seconds > kMostQueuedSeconds) catchUp();
  queuedSeconds_ += seconds;
}

void Pacer::catchUp() {
  if (queuedUnpaced_) {
    // That work had no time limit, so a timeout does not give it up.
    stream_.finish(Stream::IfCancelled::KeepWork);
    queuedUnpaced_ = false;
  }
  const double expected = queuedSeconds_;
  if (settle() > expected + 4 * kMostQueuedSeconds) ++epoch_;
}

double Pacer::settle() {
  const auto start = std::chrono::steady_clock::now();
  stream_.finish();
  queuedSeconds_ = 0;
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace wavelane::gpu
