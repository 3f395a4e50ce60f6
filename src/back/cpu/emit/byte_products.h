// Products of the bytes in a word, by the x86 instructions that multiply many narrow numbers and add the neighbours.
#pragma once

#include "back/cpu/emit/lanes.h"

namespace wavelane::cpu {

/// `value` times `factor`, or null if pmaddubsw cannot make them. That multiplies the bytes of a word by small
/// constants and adds them in pairs. With one constant that is not zero, it does the work of a shift, a mask and a
/// product, which is how texel/texture_view.cpp unpacks each 8-bit channel.
Val byteProduct(Lanes& lanes, Val value, uint32_t factor);

/// A sum of dot products of bytes, for a target with `byteDots`. The instruction adds each to the sum as it goes, and
/// sums with the same second operands share their correction for signs.
class DotSum {
 public:
  explicit DotSum(Lanes& lanes);
  static DotSum startingAt(Lanes& lanes, Val first);

  /// With an SDot4, a UDot4 or an SUDot4 of two vectors.
  DotSum add(Lanes& lanes, ir::Op op, Val a, Val b) const;
  Val total(Lanes& lanes) const;

 private:
  Val moved_;
  Val excess_;
};

/// SDot4, UDot4 or SUDot4, of two scalars or two vectors.
Val dotOfBytes(Lanes& lanes, ir::Op op, Val a, Val b);

}  // namespace wavelane::cpu
