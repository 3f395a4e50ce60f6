// Finds the ways of sharing memory that look like races and are not, or do no harm. Each function fills in its fields
// of Access.
#pragma once

#include <span>

#include "back/interp/program/dependences.h"
#include "back/interp/program/sharing.h"

namespace wavelane::interp {

/// All of a kernel's accesses to one groupshared variable or writable resource, in program order.
using ObjectAccesses = std::span<const ir::Inst* const>;

/// `position`, `awaitedAt` and `awaited`.
void findAwaitedLoads(const ir::Kernel& kernel, Sharing& sharing);
/// `followsTicket`.
void findTicketHolders(const Dependences& graph, ObjectAccesses accesses, Sharing& sharing);
/// `guardsAtomic`. `effects` are the kernel's instructions that write shared memory, wait or print.
void findAtomicGuards(const Dependences& graph, ObjectAccesses accesses, std::span<const ir::Inst* const> effects,
                      Sharing& sharing);
/// `copiedBytes`, `mayBeWrittenBack` and Sharing::copiedFrom.
void findWriteBacks(const Dependences& graph, ObjectAccesses accesses, Sharing& sharing);

}  // namespace wavelane::interp
