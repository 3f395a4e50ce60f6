// Modules for one Vulkan device and one set of bound formats, which are faster and more exact than portable ones.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/ir.h"
#include "wavelane/format.h"

namespace wavelane::spirv {

/// What a driver offers. The defaults are those of a portable module.
struct Target {
  bool robustBuffers = false;       ///< robustBufferAccess2
  bool robustImages = false;        ///< robustImageAccess2
  bool widensAccesses = false;      ///< At the price of more variables that share a binding.
  bool indexesArrays = true;        ///< Of every kind of resource, with any index.
  bool wideAngles = false;          ///< Sine and cosine meet Direct3D's tolerance beyond Vulkan's range of ±π.
  bool dotProducts = false;         ///< shaderIntegerDotProduct
  bool addsFloats = false;          ///< Atomic sums of f32, in buffers and in groupshared memory.
  bool clusters = true;             ///< Clustered reductions of a wave.
  bool roundsDoubles = true;        ///< To whole numbers, rightly.
  bool hasNvidiaFaults = false;     ///< See hideOperands and widenIntegers.
  bool resourcesMayAlias = false;   ///< They are declared Aliased. Call allowAliases before optimising.
  uint32_t mostStorageBuffers = 0;  ///< Large tables take one, if the kernel leaves one free.
  /// Of branches and loops, through calls. SPIR-V allows 1,023, and an exit from far inside takes one more.
  uint32_t mostNesting = 1022;

  /// The controls that bring the driver nearest to the IR's default arithmetic.
  ir::FloatControls floats{.preservesSpecialValues = 32};
  bool canKeepF32Denormals = false;  ///< Beside those controls, in place of flushing them.
};

/// For each resource, each element's view: its format, Unknown where it needs none, or nothing if it is unbound.
using Views = std::vector<std::vector<std::optional<Format>>>;

/// One binding of set 0, whose number is its place in the list.
struct Descriptor {
  uint32_t resource = 0;
  /// The elements of the resource that fill it. Among samplers, one past the last is the null sampler.
  std::vector<uint32_t> elements;
  bool counter = false;
  bool wholeWords = false;  ///< The shader changes 16 bits by an atomic on the word around them.
  bool tables = false;      ///< It is no resource of the kernel, but a storage buffer that holds Module::tables.
};

struct Module {
  std::vector<uint32_t> words;
  std::vector<Descriptor> descriptors;
  Size3 groupSize{};  ///< Which may be the kernel's, laid out in one row.
  std::vector<uint32_t> capabilities;
  std::vector<uint32_t> tables;
};

/// Whether a storage image can be declared with the format.
bool hasImageFormat(Format format);

/// A read-only resource is then read afresh after any store.
void allowAliases(ir::Kernel& kernel);

/// The passes, with the budgets that suit a driver.
void optimize(ir::Kernel& kernel);

/// The kernel is optimised first. A push constant becomes a constant buffer, and the texel of a 64-bit texture is
/// R64_UINT.
Module specialize(ir::Kernel kernel, const Target& target, const Views& views);

}  // namespace wavelane::spirv
