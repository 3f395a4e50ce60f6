// LLVM takes quadratic time over a very long block, and over values that live through thousands of blocks; and what it
// spills must fit a thread's stack. These keep a kernel of that size clear of all three, at some cost to its speed.
//
// Functions do not make this needless. They share only what the source calls many times, and a kernel can be large
// without that: written out by a generator, unrolled, or multiplied by the registers of a wide wave.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace llvm {
class AllocaInst;
class Function;
class Pass;
}  // namespace llvm

namespace wavelane::cpu {

/// A large kernel skips the slow passes, takes a simpler register allocator, and has its long blocks cut. A huge one
/// also keeps its long-lived values in memory.
enum class Bulk : uint8_t { Ordinary, Large, Huge };

Bulk bulkOf(const llvm::Function& kernel);

/// What a large kernel runs in place of the pass: itself, a quicker one, or null.
std::unique_ptr<llvm::Pass> forLargeKernel(std::unique_ptr<llvm::Pass> pass);

void cutLongBlocks(llvm::Function& kernel);

/// Drops the stack slots whose accesses lie far apart, which had better stay in memory.
void keepShortLived(llvm::Function& kernel, std::vector<llvm::AllocaInst*>& slots);

/// Cuts long blocks, reloads each value where it is used far from its definition, and moves all stack slots to the
/// scratch memory after `scratchBytes`. Gives the new size of that memory.
size_t shortenLives(llvm::Function& kernel, size_t scratchBytes);

}  // namespace wavelane::cpu
