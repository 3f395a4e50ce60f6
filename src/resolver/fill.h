// Contents made from a value or a seed.
#pragma once

#include "resolver/contents.h"

namespace wavelane::resolver {

/// These two set all the bytes that the contents have. The same seed gives the same bytes on any machine.
void fillRandomly(Contents& contents, uint64_t seed);
/// One value for everything, or one for each scalar of an element.
void fill(Contents& contents, std::span<const Number> value);

/// The numbers for Texture::clear.
std::array<double, 4> colourOf(Format format, std::span<const Number> value);

}  // namespace wavelane::resolver
