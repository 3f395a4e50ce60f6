// Fences, tickets, locks and waits: the ways in which threads hand data over without a barrier.
#pragma once

#include "differential/resources.h"

namespace wavelane::differential {

/// Adds the resources of the protocols to a shader, and gives their code as patterns for Expressions. The order in
/// which threads win is free, so each protocol leaves only a result that is the same in every order.
class Protocols {
 public:
  Protocols(Resources& resources, Random& random, const Shape& shape);

  static constexpr const char* kDeclarations = "groupshared uint groupLock, groupTotal, turn, relayed;";
  /// For the start of a kernel that waits.
  static constexpr const char* kSetUp =
      "if (tid == 0u) { groupLock = 0u; groupTotal = 0u; turn = 0u; relayed = 1u; "
      "}\nGroupMemoryBarrierWithGroupSync();";

  /// Each thread publishes a value and takes a ticket. Whoever draws the last reads them all. Every thread must run
  /// this once.
  std::string lastThread();

  // These wait, and use waves.

  /// One lane of each wave adds to a total under a lock. Any threads may run it, any number of times.
  std::string lockedSum();
  /// The waves of a group pass a value from the last to the first. Every thread must run this once.
  std::string relay();
  /// Each group passes a value to the next. Every thread must run this once.
  std::string chain();

 private:
  /// Loops until `attempt`, which sets `seen`, has made `success` true.
  std::string spin(const std::string& attempt, const std::string& success);
  /// A statement that sets `seen` to the value at `place`.
  std::string atomicLoad(const std::string& place);

  Random& random_;
  Shape shape_;
};

}  // namespace wavelane::differential
