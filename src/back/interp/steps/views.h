// Where the lanes of an access fall in a buffer or a texture.
#pragma once

#include "back/host.h"
#include "back/interp/machine/machine.h"

namespace wavelane::interp {

/// One lane's access.
struct ByteRange {
  uint32_t offset;
  uint32_t bytes;  ///< That are in range.
  bool undefined;  ///< Direct3D does not say what happens.
};

/// Most accesses are aligned and wholly in range, and need only an offset. The others get this one.
inline constexpr uint32_t kStray = ~0U;

/// A raw or constant buffer is taken as one element, which spans it.
class BufferAddressing {
 public:
  BufferAddressing(Strand& strand, const Site& site, const host::Descriptor& descriptor)
      : coordinates{strand[site.operand(ir::Role::Element).low], strand[site.operand(ir::Role::Offset).low],
                    strand[site.operand(ir::Role::Offset).low]},
        bytes_(site.bytes),
        scalar_(site.scalarBytes),
        misaligned_(std::min(scalar_, 4U) - 1),
        structured_(site.resource->kind == ResourceKind::StructuredBuffer),
        count_(structured_ ? descriptor.size : 1),
        stride_(structured_ ? site.resource->element.size : descriptor.size),
        starts_(stride_ >= bytes_ ? stride_ - bytes_ + 1 : 0) {}

  /// Whether offsetOf serves for every lane.
  bool hasOneLayout() const { return true; }
  uint32_t offsetOf(uint32_t element, uint32_t offset, uint32_t /*z*/) const {
    return element < count_ && offset < starts_ && (offset & misaligned_) == 0 ? element * stride_ + offset : kStray;
  }

  ByteRange rangeOf(uint32_t lane) const {
    const uint32_t element = coordinates[0][lane];
    const uint32_t offset = coordinates[1][lane] & ~misaligned_;
    const bool aligned = offset == coordinates[1][lane];
    if (element >= count_) return {0, 0, false};
    if (offset < starts_) return {element * stride_ + offset, bytes_, !aligned};
    if (offset >= stride_) return {0, 0, structured_};
    return {element * stride_ + offset, (stride_ - offset) / scalar_ * scalar_, structured_ || !aligned};
  }

  Size3 size(uint32_t /*lane*/) const { return {structured_ ? count_ : stride_}; }

  std::array<Register, 3> coordinates;

 private:
  uint32_t bytes_, scalar_;
  uint32_t misaligned_;  ///< The bits that must be clear in an offset.
  bool structured_;
  uint32_t count_, stride_;
  uint32_t starts_;  ///< The access fits at offsets below this.
};

class TexelAddressing {
 public:
  TexelAddressing(Strand& strand, const Site& site, const host::Descriptor& descriptor)
      : coordinates{strand[site.operand(ir::Role::X).low], strand[site.operand(ir::Role::Y).low],
                    strand[site.operand(ir::Role::Z).low]},
        mips_(descriptor.mips),
        // Only a load has a mip. For the others, the high half of a 32-bit operand is a register of zeros.
        level_(strand[hasOperand(site.inst->op, ir::Role::Mip) ? site.operand(ir::Role::Mip).low
                                                               : site.operand(ir::Role::X).high]),
        first_(mipOf(strand.active.first())),
        bytes_(site.bytes) {}

  bool hasOneLayout() const { return level_.uniform(); }
  uint32_t offsetOf(uint32_t x, uint32_t y, uint32_t z) const { return offsetIn(first_, x, y, z); }

  ByteRange rangeOf(uint32_t lane) const {
    const uint32_t offset = offsetIn(mipOf(lane), coordinates[0][lane], coordinates[1][lane], coordinates[2][lane]);
    return offset == kStray ? ByteRange{} : ByteRange{offset, bytes_, false};
  }

  Size3 size(uint32_t lane) const { return {mipOf(lane).width, mipOf(lane).height, mipOf(lane).depth}; }

  std::array<Register, 3> coordinates;

 private:
  const host::Mip& mipOf(uint32_t lane) const { return mips_[std::min(level_[lane], host::kMaxMips)]; }
  uint32_t offsetIn(host::Mip mip, uint32_t x, uint32_t y, uint32_t z) const {
    const uint32_t offset = mip.offset + z * mip.slicePitch + y * mip.rowPitch + x * bytes_;
    return x < mip.width && y < mip.height && z < mip.depth ? offset : kStray;
  }

  const host::Mip* mips_;
  Register level_;
  host::Mip first_;
  uint32_t bytes_;
};

/// Gives each lane in the active chunks an offset, which is kStray if it strays. Returns whether none does. An inactive
/// lane gets the offset of an active one, so it is then safe to read.
template <class Addressing>
[[gnu::always_inline]] inline bool locateAll(const Addressing addressing, const Mask& active, uint32_t* offsets) {
  if (!addressing.hasOneLayout()) {
    std::fill(offsets + active.begin, offsets + active.end, kStray);
    return false;
  }
  const auto& [xs, ys, zs] = addressing.coordinates;
  const uint32_t lane = active.first();
  const uint32_t filler = addressing.offsetOf(xs[lane], ys[lane], zs[lane]);
  uint32_t located = 0xFFFF;
  for (uint32_t first = active.begin, end = active.end; first < end; first += kChunk) {
    const uint32_t bits = active.chunk(first);
    const uint32_t *x = xs.from(first), *y = ys.from(first), *z = zs.from(first);
    uint32_t* chunk = offsets + first;
    FOR_CHUNK (i) {
      const uint32_t offset = addressing.offsetOf(x[i], y[i], z[i]);
      chunk[i] = (bits & kLaneBits[i]) != 0 ? offset : filler;
    }
    located &= lanesOtherThan(chunk, kStray);
  }
  return located == 0xFFFF;
}

}  // namespace wavelane::interp
