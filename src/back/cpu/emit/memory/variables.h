#pragma once

#include <vector>

#include "analysis/ranges.h"
#include "back/cpu/dispatch/description.h"
#include "back/cpu/emit/memory/site.h"

namespace wavelane::cpu {

/// Where a variable lies: in its own table if it is constant, or else in the scratch or the groupshared memory.
struct Placement {
  Val table;
  size_t offset;
  size_t arrayBytes;
  unsigned copies;
};

/// Adds the tables to the module, and the other variables to the sizes in `code`.
std::vector<Placement> placeVariables(llvm::Module& module, const ir::Kernel& kernel, const Layout& layout,
                                      CodeDescription& code);

/// Groupshared, private and constant arrays. Each component is an array of its own, so that neighbouring lanes read
/// neighbouring words. The copies that a step sees are interleaved: the pack's groups', or the lanes' own.
/// Zeros pad each array, so a dense load that is out of range is just moved there.
class Variables {
 public:
  Variables(Lanes& lanes, const ir::Kernel& kernel, const std::vector<Placement>& placements, Val zeros)
      : l_(lanes), kernel_(kernel), zeros_(zeros), placements_(placements) {}

  /// One register's access to one component.
  struct Access {
    uint32_t variable;
    unsigned component;
    unsigned part;
    Term index;
    analysis::Range range;
    Val mask;
  };
  Route load(const Access& access, Term& result);
  Route store(const Access& access, const Term& value);
  /// With full checks.
  Site checkedSite(const Access& access);
  /// With only the checks that its range leaves, for a variable of which all lanes see one copy.
  Site sharedSite(const Access& access);

 private:
  Val arrayOf(const Access& access);
  Pattern copyOfEachLane(const Access& access) const;
  /// For an index with a known pattern: a site that needs no checks, and the lanes that are really in range.
  std::optional<Site> paddedSite(const Access& access, Val& inRange);
  Val loadNearby(const Access& access);
  bool isShortAndPrivate(const Access& access, unsigned mostElements) const;
  Val elementVector(const Access& access, unsigned element);

  Lanes& l_;
  const ir::Kernel& kernel_;
  Val zeros_;
  const std::vector<Placement>& placements_;
};

}  // namespace wavelane::cpu
