#include <optional>
#include <unordered_map>
#include <utility>

#include "front/spirv/finish/finish.h"
#include "ir/builder.h"

namespace wavelane::spirv_reader {
namespace {

using namespace ir;

class Repairer {
 public:
  explicit Repairer(Kernel& kernel) : kernel_(kernel), ended_(kernel.valueCount()) {}

  void addLoads(Region& region) {
    const Region original = std::exchange(region, {});
    Builder b(kernel_, region);
    for (Inst* inst : original) {
      b.location = inst->location;
      for (Value*& operand : inst->operands) {
        if (!ended_[operand->id]) continue;
        const auto [entry, isNew] = variables_.try_emplace(operand);
        if (isNew)
          entry->second = b.addVariable({.name = "value", .scalar = scalarOf(operand->type), .localTo = function_});
        operand = b.load(entry->second, b.u32(0))[0];
      }
      if (inst->op == Op::Function) function_ = inst->object;
      for (Region& nested : inst->regions) addLoads(nested);
      if (inst->op == Op::Function) function_.reset();
      region.push_back(inst);
    }
    for (const Inst* inst : original) {
      for (const Value* result : inst->results) ended_[result->id] = true;
    }
  }

  void addStores(Region& region) {
    Builder b(kernel_, region);
    for (Inst* inst : std::exchange(region, {})) {
      for (Region& nested : inst->regions) addStores(nested);
      region.push_back(inst);
      b.location = inst->location;
      for (Value* result : inst->results) {
        if (const auto found = variables_.find(result); found != variables_.end())
          b.store(found->second, b.u32(0), {result});
      }
    }
  }

 private:
  Kernel& kernel_;
  std::optional<uint32_t> function_;
  std::vector<bool> ended_;  ///< The value's region is behind us.
  std::unordered_map<const Value*, uint32_t> variables_;
};

}  // namespace

void repairScopes(Kernel& kernel) {
  Repairer repairer(kernel);
  repairer.addLoads(kernel.body());
  repairer.addStores(kernel.body());
}

}  // namespace wavelane::spirv_reader
