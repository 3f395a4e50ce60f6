// Turns format conversion and sampling into plain arithmetic, for the devices that have no texture unit.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "ir/ir.h"
#include "wavelane/format.h"
#include "wavelane/sampler.h"

namespace wavelane::texel {

/// Whether the format has no alpha, though what it decodes to has. Out of range and in a border, its alpha is still 1.
constexpr bool gainsAlpha(Format format) {
  using enum Format;
  return format == BC6H_UF16 || format == BC6H_SF16 || format == R8G8_B8G8_UNORM || format == G8R8_G8B8_UNORM ||
         format == BC1_RGB_UNORM || format == BC1_RGB_UNORM_SRGB;
}

struct BoundView {
  /// Unknown when nothing is bound. Never compressed: bind a copy in the format's `decoded`.
  Format format = Format::Unknown;
  bool hasMips = false;       ///< More than one.
  bool avoidsTables = false;  ///< For a GPU, where threads that read different entries take turns.
  bool ignoresAlpha = false;  ///< See `gainsAlpha`.
  Swizzle swizzle = kNoSwizzle;

  auto operator<=>(const BoundView&) const = default;
};

/// What is bound to a texture, a typed buffer or a sampler: one entry, or one for each element of an array.
/// Past the entries, a view is unbound and a sampler is the null sampler.
struct BoundResource {
  std::vector<BoundView> views;
  std::vector<Sampler> samplers;
  bool leftToHardware = false;  ///< Its instructions stay as they are.
  bool hasTable = false;        ///< The entries are only the distinct ones. See `takeTables`.

  auto operator<=>(const BoundResource&) const = default;
};

/// In the order of the kernel's resources. The entries of other kinds, and of unused resources, are empty.
using Specialization = std::vector<BoundResource>;

/// For listing a kernel's code before anything is bound: natural formats, one mip, and each sampler's default.
Specialization typicalSpecialization(const EntryPointInfo& entry);

/// For each element of an array, which of the distinct entries it has, counting from 1. It ends with a 0, which stands
/// for an unbound view or the null sampler.
using StateTable = std::vector<uint32_t>;

/// Reduces each long array to its distinct entries, so that the same code serves while its elements come and go. For
/// each table, in this order, `lowerTextures` adds a structured buffer to the kernel's resources.
std::vector<StateTable> takeTables(Specialization& specialization);

/// Replaces TextureLoad, TextureStore, Sample, SampleGrad and Gather with TexelLoad, TexelStore, TextureSize and
/// arithmetic. Optimise afterwards: unused channels and repeated size queries are left to the passes.
void lowerTextures(ir::Kernel& kernel, const Specialization& specialization);

}  // namespace wavelane::texel
