#include "back/spirv/lower/lowering.h"
#include "ir/expr.h"
#include "ir/signature.h"

namespace wavelane::spirv {
namespace {

using enum ir::Op;
using ir::Expr;

Expr storable(const Expr& value, Encoding encoding, unsigned bits) {
  if (bits == 0 || bits == 32) return value;
  const uint32_t largest = (1U << bits) - 1;
  switch (encoding) {
    case Encoding::Unorm: return value.apply(Saturate);
    case Encoding::Snorm: return value.unless(value.differs(value), 0);
    case Encoding::UInt: return value.apply(UMin, largest);
    case Encoding::SInt: return value.apply(SMax, ~(largest >> 1)).apply(SMin, largest >> 1);
    default:
      // The 11 and 10-bit floats are halves with no sign and a shorter fraction.
      if (bits == 16) return value.apply(PackHalf).apply(UnpackHalf);
      return (value.unless(value < 0, 0).apply(PackHalf) & largest << (15 - bits)).apply(UnpackHalf);
  }
}

}  // namespace

void convertStores(ir::Kernel& kernel, const std::vector<Format>& formats) {
  constexpr size_t kFirstChannel = positionOf(TextureStore, "data");
  const auto hasFormat = [&](const ir::Inst& inst) {
    return inst.op == TextureStore && formats[inst.object] != Format::Unknown;
  };
  passes::expandEach(kernel, hasFormat, [&](ir::Builder& b, const ir::Inst& inst) {
    const FormatInfo& format = formatInfo(formats[inst.object]);
    ir::Values operands = inst.operands;
    for (size_t index = kFirstChannel; index < operands.size(); ++index) {
      operands[index] =
          storable({b, operands[index]}, format.encoding, format.channels[index - kFirstChannel].bits).value();
    }
    repeat(b, inst).operands = operands;
    return ir::Values();
  });
}

}  // namespace wavelane::spirv
