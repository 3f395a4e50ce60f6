// One x86 instruction, pmaddubsw, multiplies the bytes of a word by small constants and adds them in pairs. With one
// constant that is not zero, it does the work of a shift, a mask and a product, which is how texel/texture_view.cpp
// unpacks each 8-bit channel.
#pragma once

#include "back/cpu/emit/lanes.h"

namespace wavelane::cpu {

/// `value` times `factor` from that instruction, or null if it cannot make them.
Val byteProduct(Lanes& lanes, Val value, uint32_t factor);

}  // namespace wavelane::cpu
