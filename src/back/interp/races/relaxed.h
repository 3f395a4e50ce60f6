// A shader may race, and a parallel run makes the racing access before it knows. So every access to writable memory
// is a relaxed atomic, which costs the same as a plain one.
#pragma once

#include <atomic>
#include <cstddef>

namespace wavelane::interp {

template <class Unit>
Unit loadRelaxed(std::byte* at) {
  return std::atomic_ref(*reinterpret_cast<Unit*>(at)).load(std::memory_order_relaxed);
}

template <class Unit>
void storeRelaxed(std::byte* at, Unit value) {
  std::atomic_ref(*reinterpret_cast<Unit*>(at)).store(value, std::memory_order_relaxed);
}

}  // namespace wavelane::interp
