// Loads and stores whose lanes lie in clusters (see wave/clusters/lane_samples.h), as a few plain accesses and
// shuffles.
//
// A load covers what each cluster needs with chunks of one size, packs the chunks into registers, and picks each scalar
// from those. A store lays its scalars out as memory has them, and writes each unbroken run. Whole vectors, broadcasts
// and the transposition of a vector for each lane are all cases of this.
//
// A test first makes sure that the lanes lie as guessed, and that all are in range; otherwise they go one by one. A
// chunk of a buffer lies between two bytes that are in range, so it is too. That of a variable may run into its
// padding.
#pragma once

#include "back/cpu/emit/memory/site.h"
#include "back/cpu/wave/clusters/lane_samples.h"

namespace wavelane::cpu {

// The sites differ only in their scalars, and in the constant offsets of their indices. Their strides are constant.

/// Gives the scalars of each site in turn.
Route emitChunkedLoad(Lanes& lanes, llvm::ArrayRef<Site> sites, const Clusters& guess, Val mask, Val zeros,
                      Vals& results);
/// All the scalars have one size, and none of a lane overlap.
Route emitChunkedStore(Lanes& lanes, llvm::ArrayRef<Site> sites, const Clusters& guess, Val mask,
                       llvm::ArrayRef<Term> values);

}  // namespace wavelane::cpu
