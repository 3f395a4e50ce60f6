// When each value and private variable is needed, as positions in program order.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/ir.h"

namespace wavelane::interp {

class Lifetimes {
 public:
  explicit Lifetimes(const ir::Kernel& kernel);

  uint32_t position(const ir::Inst& inst) const { return spans_[inst.id].first; }
  /// A value that a loop uses and does not define lasts until after the loop.
  uint32_t lastUse(const ir::Value& value) const { return lastUses_[value.id]; }
  uint32_t breaksOf(const ir::Inst& construct) const { return spans_[construct.id].breaks; }
  /// Whether the loop reads memory that another thread may write.
  bool mayWait(const ir::Inst& loop) const { return spans_[loop.id].readsShared; }

  bool isAccessed(uint32_t variable) const { return variables_[variable].first.inst != nullptr; }
  /// The whole Store, or else the Declare, before which the variable holds nothing, and after whose region it is not
  /// used. Null for a variable that lasts as long as its thread.
  const ir::Inst* opening(uint32_t variable) const;
  /// Whether a Load's variable keeps its contents for as long as the result is used.
  bool isStable(const ir::Inst& load, const ir::Value& result) const;

 private:
  struct Span {
    uint32_t first = 0;
    uint32_t last = 0;
    uint32_t breaks = 0;
    bool readsShared = false;
  };
  struct Placed {
    const ir::Inst* inst = nullptr;
    const ir::Inst* regionEnd = nullptr;
  };
  struct Accesses {
    Placed first;
    Placed firstPastDeclare;
    uint32_t last = 0;
    std::vector<uint32_t> writes;
  };

  void number(const ir::Inst& inst, const ir::Inst* regionEnd, uint32_t& next);
  void findUses(const ir::Inst& inst, std::vector<const ir::Inst*>& loops);

  const ir::Kernel& kernel_;
  std::vector<Span> spans_;
  std::vector<uint32_t> lastUses_;
  std::vector<Accesses> variables_;
};

}  // namespace wavelane::interp
