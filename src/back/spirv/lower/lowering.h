// The passes that bring a kernel down to what SPIR-V defines, in the order that they run, and what they share.
// The optimiser would take the guards for redundant, so of its passes only numberValues and removeDeadCode follow
// guardAccesses.
#pragma once

#include <functional>

#include "back/spirv/target.h"
#include "passes/rewrite.h"

namespace wavelane::spirv {

/// Makes the group of a kernel that uses waves one row, since some drivers end a wave at the end of each row.
void flattenGroup(ir::Kernel& kernel);

/// Turns each WaveMultiply into reads across lanes and plain arithmetic, which any GPU has.
void expandMatrixProducts(ir::Kernel& kernel);

/// Replaces the kernel's resources with one for each group of elements that can share a declaration. Accesses to
/// unbound elements vanish. Each new resource gets a Descriptor, and its format.
std::vector<Descriptor> splitResourceArrays(ir::Kernel& kernel, const Target& target, const Views& views,
                                            std::vector<Format>& formats);

/// Replaces each array of resources with a resource for each element, at consecutive bindings.
void flattenResourceArrays(ir::Kernel& kernel);

bool hasVaryingOffsets(const ir::Inst& inst);
/// Afterwards the offsets of every sample are constants, by a branch to one sample for each value.
void fixOffsets(ir::Kernel& kernel);

/// Afterwards no private or groupshared variable can be read before it is written.
void zeroVariables(ir::Kernel& kernel);

/// A table or an initialiser of up to so many scalars is quick for any driver to compile.
inline constexpr uint32_t kMaxSmallTableScalars = 128;

/// Afterwards a long initialiser of a private array is a loop that copies from a table.
void loopOverInitializers(ir::Kernel& kernel);

/// Drops the `[unroll]` of a loop that stores to a long private array, which would be as slow to compile.
void keepLongFillsRolled(ir::Kernel& kernel);

/// In Direct3D a fence shows a group's threads each other's writes to any resource; in Vulkan, only to coherent ones.
void markCoherent(ir::Kernel& kernel);

/// Leaves only the atomics that the target has, and compare-exchanges of 16 bits in buffers.
void lowerAtomics(ir::Kernel& kernel, const Target& target);

/// For a target without clustered reductions, the clusters take turns at a reduction of the whole wave.
void lowerClusters(ir::Kernel& kernel);

/// Afterwards a texel store needs none of the rounding and clamping that Vulkan leaves open.
void convertStores(ir::Kernel& kernel, const std::vector<Format>& formats);

/// Afterwards no access is out of range, unless the target makes it harmless. `formats` has one for each resource.
void guardAccesses(ir::Kernel& kernel, const Target& target, const std::vector<Format>& formats);

/// Tables are then read from one more resource, a raw buffer. Gives its contents, or nothing if they are few and small.
std::vector<uint32_t> moveTablesToBuffer(ir::Kernel& kernel);

/// Makes large tables into shorter arrays.
void shortenTables(ir::Kernel& kernel);

/// Keeps NVIDIA's compiler from the rewrites that it gets wrong.
void hideOperands(ir::Kernel& kernel);

/// Afterwards there is no arithmetic on 8- or 16-bit integers. NVIDIA's compiler gets the latter wrong.
void widenIntegers(ir::Kernel& kernel);

/// Afterwards no result that is used depends on what SPIR-V leaves undefined.
void lowerArithmetic(ir::Kernel& kernel, const Target& target);

/// Throws an InputError that points at the instruction.
[[noreturn]] void refuseAt(const ir::Kernel& kernel, const ir::Inst& inst, const std::string& message);

/// Appends a copy of an instruction, to be adjusted.
ir::Inst& repeat(ir::Builder& builder, const ir::Inst& inst);
ir::Values zerosFor(ir::Builder& builder, const ir::Inst& inst);
/// The results of `body` where the condition holds, and `otherwise` elsewhere.
ir::Values onlyIf(ir::Builder& builder, ir::Value* condition, const std::function<ir::Values()>& body,
                  const std::function<ir::Values()>& otherwise);

}  // namespace wavelane::spirv
