#pragma once

#include <map>

#include "analysis/ranges.h"
#include "back/cpu/emit/memory/site.h"
#include "back/cpu/wave/wave_form.h"

namespace wavelane::cpu {

/// One register's Terms for an instruction's operands.
struct Operands {
  ir::Op op;
  llvm::SmallVector<Term, 8> terms;

  const Term& operator[](ir::Role role) const { return terms[positionOf(op, role)]; }
};

/// Reads the descriptors of host.h. A constant buffer is never smaller than its declaration: the caller pads it.
class Resources {
 public:
  Resources(Lanes& lanes, const WaveForm& form, Val bindings, Val zeros)
      : l_(lanes), form_(form), bindings_(bindings), zeros_(zeros) {}

  /// For a load, store or atomic of a buffer or texture.
  Site site(const ir::Inst& inst, const Operands& operands, const analysis::Range& offsetRange);
  Site counterSite(const ir::Inst& inst, const Term& arrayIndex);
  /// The results of BufferSize or TextureSize.
  Vals sizes(const ir::Inst& inst, const Operands& operands);

 private:
  Val descriptor(uint32_t resource, Val arrayIndex);
  /// Of the descriptor, or of one of its mips.
  Val field(uint32_t resource, const Term& arrayIndex, size_t offset, llvm::Type* type, const Term& mip = {});
  Site bufferSite(const ir::Inst& inst, const Operands& operands, Site site, const analysis::Range& offsetRange);
  Site textureSite(const ir::Inst& inst, const Operands& operands, Site site);

  Lanes& l_;
  const WaveForm& form_;
  Val bindings_;
  Val zeros_;
  std::map<std::pair<Val, std::array<size_t, 4>>, Val> fields_;
};

}  // namespace wavelane::cpu
