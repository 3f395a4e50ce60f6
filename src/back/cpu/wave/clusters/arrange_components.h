#pragma once

#include "back/cpu/dispatch/layout.h"
#include "ir/ir.h"

namespace wavelane::cpu {

/// Turns groupshared arrays of vectors into arrays of scalars, whose accesses can be bundled (see bundles.h), wherever
/// some access has lanes that lie far apart.
///
/// If most are like that, as in the tiles of a matrix product, the components are interleaved in one array, so that an
/// element comes in one chunk. Otherwise each gets an array of its own, which suits lanes that are neighbours.
bool arrangeComponents(ir::Kernel& kernel, const Layout& layout);

}  // namespace wavelane::cpu
