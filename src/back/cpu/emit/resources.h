#pragma once

#include <map>

#include "back/cpu/emit/site.h"
#include "back/cpu/wave/wave_form.h"
#include "passes/ranges.h"

namespace wavelane::cpu {

/// Reads the descriptors of host.h. A constant buffer is never smaller than its declaration: the caller pads it.
class Resources {
 public:
  Resources(Lanes& lanes, const WaveForm& form, Val bindings, Val zeros)
      : l_(lanes), form_(form), bindings_(bindings), zeros_(zeros) {}

  /// For a load, store or atomic of a buffer or texture. `operands` are one register's.
  Site site(const ir::Inst& inst, llvm::ArrayRef<Term> operands, const passes::Range& offsetRange);
  Site counterSite(const ir::Inst& inst, const Term& arrayIndex);
  /// The results of BufferSize or TextureSize.
  Vals sizes(const ir::Inst& inst, llvm::ArrayRef<Term> operands);

  /// The index of an access's first operand that is data.
  static size_t firstDataOperand(ir::Op op);

 private:
  Val descriptor(uint32_t resource, Val arrayIndex);
  /// Of the descriptor, or of one of its mips.
  Val field(uint32_t resource, const Term& arrayIndex, size_t offset, llvm::Type* type, const Term& mip = {});
  Site bufferSite(const ir::Inst& inst, llvm::ArrayRef<Term> operands, Site site, const passes::Range& offsetRange);
  Site textureSite(const ir::Inst& inst, llvm::ArrayRef<Term> operands, Site site);

  Lanes& l_;
  const WaveForm& form_;
  Val bindings_;
  Val zeros_;
  std::map<std::array<size_t, 4>, Val> atEntry_;
};

}  // namespace wavelane::cpu
