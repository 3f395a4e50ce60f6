// Finds the ways of sharing memory that look like races and are not, or do no harm. Each function fills in its fields
// of Access.
#pragma once

#include <span>
#include <vector>

#include "back/interp/program/dependences.h"
#include "back/interp/program/sharing.h"
#include "back/interp/program/sole_stores.h"

namespace wavelane::interp {

/// All of a kernel's accesses to one groupshared variable or writable resource, in program order.
using ObjectAccesses = std::span<const ir::Inst* const>;

/// `position`, `awaitedAt` and `awaited`.
void findAwaitedLoads(const ir::Kernel& kernel, Sharing& sharing);
/// `followsTicket`.
void findTicketHolders(const Dependences& graph, ObjectAccesses accesses, Sharing& sharing);
/// What findGuards needs to know of the whole kernel.
struct KernelFacts {
  SoleStores soleStores;
  /// The instructions that write shared memory, wait or print.
  std::vector<const ir::Inst*> effects;
  /// The values that may differ between the threads of a dispatch.
  Dependences::Nodes varying;
};
/// `idempotence` and `toleratedWrites`. It is in guards.cpp.
void findGuards(const Dependences& graph, const KernelFacts& facts, ObjectAccesses accesses, Sharing& sharing);
/// `copiedBytes`, `mayBeWrittenBack` and Sharing::copiedFrom.
void findWriteBacks(const Dependences& graph, ObjectAccesses accesses, Sharing& sharing);

}  // namespace wavelane::interp
