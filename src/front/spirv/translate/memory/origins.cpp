#include "front/spirv/translate/memory/origins.h"

namespace wavelane::spirv_reader {

Origin Origins::after(Step step) {
  if (step.kind != Step::Kind::Variable && step.from == 0) return 0;
  // Another sampler replaces the first, so there is a limit to the origins that a loop can make.
  if (step.kind == Step::Kind::Sampler && stepTo(step.from).kind == Step::Kind::Sampler)
    step.from = stepTo(step.from).from;
  const auto [entry, isNew] = known_.try_emplace(step, static_cast<Origin>(steps_.size() + 1));
  if (isNew) steps_.push_back(step);
  return entry->second;
}

void Origins::noteHeld(Class of, Origin origin) {
  const bool isNew = held_[of].insert(origin).second;
  if (isNew && asked_.contains(of)) complete_ = false;
}

std::vector<Origin> Origins::candidates(Class of) {
  asked_.insert(of);
  const std::set<Origin>& all = held_[of];
  return {all.begin(), all.end()};
}

bool Origins::settle() {
  asked_.clear();
  return std::exchange(complete_, true);
}

}  // namespace wavelane::spirv_reader
