// Device memory becomes an array of raw buffers, with an element for each window of back/addresses.h. The rest of the
// back end then treats an access by address as it does any other, bounds check included.
#pragma once

#include "ir/ir.h"

namespace wavelane::cpu {

/// For dispatches in which each allocation fits its first window. Returns whether the kernel has device memory.
///
/// The offset is then the address's low 32 bits, and those follow from the low bits of its terms. The window follows
/// from the address even without the terms that are too small to carry it to another allocation. What is left is most
/// often a uniform base, so all lanes share one descriptor and their offsets keep their shape.
bool lowerAddresses(ir::Kernel& kernel);

/// For allocations of any size. Each lane works out its whole address, so this is slower.
void lowerLargeAddresses(ir::Kernel& kernel);

}  // namespace wavelane::cpu
