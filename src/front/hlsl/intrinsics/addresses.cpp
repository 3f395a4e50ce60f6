// DXC's functions that read and write at a buffer's address.
#include <bit>

#include "front/hlsl/failure.h"
#include "front/hlsl/intrinsics/intrinsics.h"

namespace wavelane::hlsl {
namespace {

/// An alignment is a promise that no device needs, so it is only checked.
void checkAlignment(Call& c, size_t position) {
  if (position >= c.size()) return;
  c.needsConstants = true;
  const Value* alignment = c[position][0];
  if (!alignment->isConstant()) fail(diag::NotConstant, c.b.location, "the alignment must be a constant");
  if (!std::has_single_bit(alignment->bits))
    fail(diag::InvalidCall, c.b.location, "the alignment must be a power of two, not {}",
         static_cast<int32_t>(alignment->bits));
}

Values load(Call& c) {
  checkAlignment(c, 1);
  return c.memory.load(c.memory.atAddress(c.result, c[0][0]));
}

Values store(Call& c) {
  checkAlignment(c, 2);
  c.memory.store(c.memory.atAddress(c.type(1), c[0][0]), c[1]);
  return {};
}

constexpr Intrinsic kAddresses[] = {
    {"vk::RawBufferLoad", "uint (uint64_t address [, uint alignment])", load},
    {"vk::RawBufferLoad", "Data (uint64_t address [, uint alignment])", load},
    {"vk::RawBufferStore", "void (uint64_t address, uint value [, uint alignment])", store, Domain::Any, 0,
     Access::Writable},
    {"vk::RawBufferStore", "void (uint64_t address, Data value [, uint alignment])", store, Domain::Any, 0,
     Access::Writable},
};

}  // namespace

std::span<const Intrinsic> addressIntrinsics() { return kAddresses; }

}  // namespace wavelane::hlsl
