// The allocations that shaders may reach by address; back/addresses.h says what an address means.
//
// Any thread may add or remove one at any time. A dispatch works with the Snapshot that it took when it began, which
// keeps the memory of its allocations, so one that is freed meanwhile stays the device's until the dispatch ends.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "back/host.h"
#include "process/fork.h"

namespace wavelane::runtime {

class HostMemory;

class AddressTable {
 public:
  struct Snapshot {
    /// Those of a freed allocation keep their address, and have no data.
    std::vector<host::Descriptor> windows;
    bool hasLargeAllocation = false;
    std::vector<std::shared_ptr<void>> owners;
  };

  /// The same address each time. The memory leaves the table when it dies.
  uint64_t addressOf(HostMemory& memory);
  void remove(uint64_t address);
  std::shared_ptr<const Snapshot> snapshot();

 private:
  struct Window {
    uint64_t address = 0;
    std::span<std::byte> rest;  ///< Of the allocation, from this window's start on.
    std::shared_ptr<void> owner;
  };
  struct Entries {
    uint32_t first;
    uint32_t count;
  };

  uint32_t takeEntries(uint32_t count);

  process::ForkSafeMutex mutex_;
  std::vector<Window> windows_;
  std::deque<Entries> freed_;  ///< Oldest first.
  std::shared_ptr<const Snapshot> latest_;
};

}  // namespace wavelane::runtime
