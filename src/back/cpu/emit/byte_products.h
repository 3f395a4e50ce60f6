// Products of the bytes in a word, by the x86 instructions that multiply many narrow numbers and add the neighbours.
#pragma once

#include "back/cpu/emit/lanes.h"

namespace wavelane::cpu {

/// `value` times `factor`, or null if pmaddubsw cannot make them. That multiplies the bytes of a word by small
/// constants and adds them in pairs. With one constant that is not zero, it does the work of a shift, a mask and a
/// product, which is how texel/texture_view.cpp unpacks each 8-bit channel.
Val byteProduct(Lanes& lanes, Val value, uint32_t factor);

/// SDot4, UDot4 or SUDot4, of two scalars or two vectors.
Val dotOfBytes(Lanes& lanes, ir::Op op, Val a, Val b);

}  // namespace wavelane::cpu
