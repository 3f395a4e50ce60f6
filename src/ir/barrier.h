// Scopes and barriers, with the meaning that Vulkan's memory model gives them.
#pragma once

#include <cstdint>

namespace wavelane::ir {

/// The threads around the one that executes an instruction. Each scope contains those before it.
enum class Scope : uint8_t { Thread, Wave, Group, Device };

/// The rules that a kernel's author wrote to. Every device runs all three alike; the checker judges and advises by
/// them.
enum class MemoryModel : uint8_t { Direct3D, Glsl, Vulkan };

/// What an Op::Barrier does: it may wait for other threads, and it may be a fence.
///
/// A release fence puts the thread's earlier accesses before its later atomics. An acquire fence puts its later
/// accesses after its earlier atomics. A barrier that waits releases before the wait, and acquires after it. An atomic
/// orders nothing itself, so one that releases is a fence and then the atomic.
struct Barrier {
  Scope execution = Scope::Thread;  ///< The threads that wait for each other.
  Scope memory = Scope::Thread;     ///< The threads for which the fence orders accesses.
  bool groupShared = false;         ///< The fence orders accesses to groupshared variables.
  bool resources = false;           ///< The fence orders accesses to buffers and textures.
  bool acquire = true;
  bool release = true;

  constexpr bool waitsForGroup() const { return execution >= Scope::Group; }
  constexpr bool isFence() const { return groupShared || resources; }
  /// The same fence, and a wait for the group.
  constexpr Barrier withGroupSync() const {
    Barrier waiting = *this;
    waiting.execution = Scope::Group;
    return waiting;
  }

  bool operator==(const Barrier&) const = default;
};

/// HLSL's barriers.
inline constexpr Barrier kGroupMemoryBarrier{.memory = Scope::Group, .groupShared = true};
inline constexpr Barrier kDeviceMemoryBarrier{.memory = Scope::Device, .resources = true};
inline constexpr Barrier kAllMemoryBarrier{.memory = Scope::Device, .groupShared = true, .resources = true};

}  // namespace wavelane::ir
