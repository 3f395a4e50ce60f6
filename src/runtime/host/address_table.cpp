#include "runtime/host/address_table.h"

#include <algorithm>
#include <mutex>

#include "back/addresses.h"
#include "runtime/host/memory.h"
#include "support/rounding.h"

namespace wavelane::runtime {
namespace {

constexpr size_t kWindowStep = size_t{1} << host::kWindowShift;
/// A freed address is not given out again until this many others have been freed, so that a use of it stays an error.
constexpr size_t kQuarantine = 256;

uint32_t windowsFor(size_t bytes) { return static_cast<uint32_t>(std::max<size_t>(divideUp(bytes, kWindowStep), 1)); }

}  // namespace

uint32_t AddressTable::takeEntries(uint32_t count) {
  const bool hasRoom = windows_.size() + count <= host::kMaxWindows;
  const auto end = freed_.end() - static_cast<ptrdiff_t>(hasRoom ? std::min(freed_.size(), kQuarantine) : 0);
  const auto reused = std::ranges::find(freed_.begin(), end, count, &Entries::count);
  if (reused != end) {
    const uint32_t first = reused->first;
    freed_.erase(reused);
    return first;
  }
  if (!hasRoom) throw DeviceError("a device has addresses for 65,536 buffers, counting each GiB of one as a buffer");
  windows_.resize(windows_.size() + count);
  return static_cast<uint32_t>(windows_.size() - count);
}

uint64_t AddressTable::addressOf(HostMemory& memory) {
  const std::lock_guard lock(mutex_);
  if (memory.table_ != nullptr) return memory.address_;
  const uint32_t count = windowsFor(memory.size());
  const uint32_t first = takeEntries(count);
  memory.table_ = this;
  memory.address_ = host::addressOfAllocation(first);
  const std::span bytes(memory.data(), memory.size());
  for (uint32_t i = 0; i < count; ++i)
    windows_[first + i] = {memory.address_ + i * kWindowStep, bytes.subspan(i * kWindowStep), memory.block_};
  latest_.reset();
  return memory.address_;
}

void AddressTable::remove(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const uint32_t first = host::nearestAllocation(address);
  const uint32_t count = windowsFor(windows_[first].rest.size());
  for (Window& window : std::span(windows_).subspan(first, count)) window = {window.address};
  freed_.push_back({first, count});
  latest_.reset();
}

std::shared_ptr<const AddressTable::Snapshot> AddressTable::snapshot() {
  const std::lock_guard lock(mutex_);
  if (latest_) return latest_;
  Snapshot made;
  made.windows.reserve(windows_.size());
  for (const Window& window : windows_) {
    made.windows.push_back({.data = window.rest.data(),
                            .size = static_cast<uint32_t>(std::min(window.rest.size(), host::kMaxResourceBytes)),
                            .address = window.address});
    made.hasLargeAllocation |= window.rest.size() > host::kMaxResourceBytes;
    if (window.owner) made.owners.push_back(window.owner);
  }
  latest_ = std::make_shared<const Snapshot>(std::move(made));
  return latest_;
}

}  // namespace wavelane::runtime
