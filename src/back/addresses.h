// What a device address means on the devices that run in host memory.
//
// An address is not a host pointer. Its high bits number an entry of a table of Descriptors, and its low bits are an
// offset. So every access is checked against the size of an allocation that is alive, as one to a bound buffer is.
//
// An offset in a Descriptor has 31 bits, so an allocation is seen through *windows*: one entry for each GiB at which
// one starts. A window runs on past the start of the next, as far as a Descriptor can, so no access is cut in two.
#pragma once

#include <cstdint>

namespace wavelane::host {

/// Allocations start 16 TiB apart. Whatever a shader adds to an address in 32 bits leaves it nearest to its own.
inline constexpr unsigned kAllocationShift = 44;
inline constexpr unsigned kWindowShift = 30;
/// The address of entry 0. Ordinary numbers, small integers above all, do not look like addresses from here on.
inline constexpr uint64_t kFirstAddress = uint64_t{0x6a5} << 52;
inline constexpr uint32_t kMaxWindows = 1 << 16;
/// Subtracting this from an address, and shifting, rounds it to the nearest allocation.
inline constexpr uint64_t kAllocationBias = kFirstAddress - (uint64_t{1} << (kAllocationShift - 1));

/// Of an allocation whose first window is that entry.
constexpr uint64_t addressOfAllocation(uint32_t entry) { return kFirstAddress + (uint64_t{entry} << kAllocationShift); }

/// The first entry of the allocation that starts nearest to the address, if there is one.
constexpr uint32_t nearestAllocation(uint64_t address) {
  return static_cast<uint32_t>((address - kAllocationBias) >> kAllocationShift);
}

/// The entry that holds a good address. It does if its Descriptor::address is startOfWindow(address).
constexpr uint32_t windowOf(uint64_t address) {
  const uint64_t offset = address & ((uint64_t{1} << kAllocationShift) - 1);
  return nearestAllocation(address) + static_cast<uint32_t>(offset >> kWindowShift);
}

constexpr uint64_t startOfWindow(uint64_t address) { return address >> kWindowShift << kWindowShift; }

}  // namespace wavelane::host
