// LLVM takes quadratic time over a very long block, and over values that live through thousands of blocks; and what it
// spills must fit a thread's stack. These keep a kernel of that size clear of all three, at some cost to its speed.
#pragma once

#include <cstddef>
#include <vector>

namespace llvm {
class AllocaInst;
class Function;
class Pass;
}  // namespace llvm

namespace wavelane::cpu {

bool isHuge(const llvm::Function& kernel);

/// Drops the stack slots whose accesses lie far apart, which had better stay in memory.
void keepShortLived(llvm::Function& kernel, std::vector<llvm::AllocaInst*>& slots);

/// Cuts long blocks, reloads each value where it is used far from its definition, and moves all stack slots to the
/// scratch memory after `scratchBytes`. Gives the new size of that memory.
size_t shortenLives(llvm::Function& kernel, size_t scratchBytes);

/// Whether the pass would stretch values across the kernel again.
bool stretchesLives(const llvm::Pass& pass);

}  // namespace wavelane::cpu
