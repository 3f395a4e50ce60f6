#include "back/cpu/wave/clusters/arrange_components.h"

#include <utility>

#include "back/cpu/wave/clusters/lane_samples.h"
#include "back/cpu/wave/wave_form.h"
#include "ir/expr.h"
#include "passes/rewrite.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

enum class Arrangement : uint8_t { Unchanged, Separate, Interleaved };

bool mayRearrange(const Variable& variable) {
  return variable.space == Space::GroupShared && variable.components > 1 && variable.type() != Type::Bool &&
         byteSize(variable.type()) <= 4;
}

/// Calls `visit` with each access to a variable, and roughly how often it runs.
template <class Visitor>
void forEachWeighted(const Region& region, double weight, const Visitor& visit) {
  constexpr double kTypicalTurns = 8;
  for (const Inst* inst : region) {
    if (has(inst->op, kVariable) && inst->op != Op::Declare) visit(*inst, weight);
    for (const Region& nested : inst->regions)
      forEachWeighted(nested, inst->op == Op::Loop ? weight * kTypicalTurns : weight, visit);
  }
}

std::vector<Arrangement> choose(const Kernel& kernel, const Layout& layout, const analysis::Uniformity& uniformity) {
  // Lanes that are far apart gain about this many times what close ones lose when the components are interleaved.
  constexpr double kGainWhenApart = 3;
  LaneSamples samples(kernel, uniformity, layout.lanes);
  std::vector<double> gains(kernel.variables.size());
  std::vector<double> losses(kernel.variables.size());
  forEachWeighted(kernel.body(), 1, [&](const Inst& inst, double weight) {
    const Variable& variable = kernel.variables[inst.object];
    if (!mayRearrange(variable) || !uniformity.varies(inst.element())) return;
    const Clusters clusters = samples.clustersOf(inst, 0, layout.width);
    if (clusters.hasStep(0)) return;
    if (clusters.count() == 1 && clusters.span() < static_cast<int>(2 * layout.width * elementStride(kernel, inst))) {
      losses[inst.object] += weight * variable.components;
    } else {
      gains[inst.object] +=
          weight * kGainWhenApart * static_cast<double>(inst.op == Op::Atomic ? 1 : inst.payload().size());
    }
  });
  std::vector<Arrangement> arrangements(gains.size());
  for (size_t i = 0; i < gains.size(); ++i) {
    if (gains[i] != 0) arrangements[i] = gains[i] > losses[i] ? Arrangement::Interleaved : Arrangement::Separate;
  }
  return arrangements;
}

/// Makes an access again for each of its components, at the variable and the element that `placeOf` gives for it.
template <class PlaceOf>
Values accessScalars(Builder& b, const Inst& access, const PlaceOf& placeOf) {
  Values results;
  const size_t count = access.op == Op::Atomic ? 1 : access.payload().size();
  for (uint32_t i = 0; i < count; ++i) {
    const auto [variable, element] = placeOf(access.component() + i);
    if (access.op == Op::Store) {
      b.store(variable, element, {access.data()[i]});
    } else if (access.op == Op::Load) {
      results.push_back(b.load(variable, element)[0]);
    } else {
      Inst* atomic = Cloner(b.kernel()).clone(access);
      atomic->object = variable;
      atomic->setOperand(Role::Element, element);
      atomic->set(Immediate::Component, 0);
      b.append(atomic);
      results = atomic->results;
    }
  }
  return results;
}

}  // namespace

bool arrangeComponents(Kernel& kernel, const Layout& layout) {
  if (layout.groups > 1 || std::ranges::none_of(kernel.variables, mayRearrange)) return false;
  const analysis::Uniformity uniformity = laneUniformity(kernel, layout);
  const std::vector<Arrangement> arrangements = choose(kernel, layout, uniformity);
  const auto stays = [](Arrangement arrangement) { return arrangement == Arrangement::Unchanged; };
  if (std::ranges::all_of(arrangements, stays)) return false;
  const analysis::Ranges ranges = laneRanges(kernel, uniformity, layout);

  const std::vector<Variable> originals = kernel.variables;
  std::vector<std::vector<uint32_t>> separated(originals.size());
  for (uint32_t i = 0; i < originals.size(); ++i) {
    if (stays(arrangements[i])) continue;
    kernel.variables[i].components = 1;
    if (arrangements[i] == Arrangement::Interleaved) {
      kernel.variables[i].name += "[]";
      kernel.variables[i].dimensions.push_back(originals[i].components);
      continue;
    }
    separated[i] = {i};
    while (separated[i].size() < originals[i].components)
      separated[i].push_back(Builder(kernel).addVariable(kernel.variables[i]));
  }

  const auto applies = [&](const Inst& inst) { return has(inst.op, kVariable) && !stays(arrangements[inst.object]); };
  return passes::expandEach(kernel, applies, [&](Builder& b, const Inst& inst) {
    if (arrangements[inst.object] == Arrangement::Separate) {
      return accessScalars(
          b, inst, [&](uint32_t component) { return std::pair(separated[inst.object][component], inst.element()); });
    }
    const Variable& variable = originals[inst.object];
    Expr element(b, inst.element());
    // The product must not wrap around into the array.
    const uint32_t mostSafe = INT32_MAX / variable.components;
    if (!ranges.ofOperand(inst, Role::Element).within(0, mostSafe)) element = element.apply(Op::UMin, variable.count());
    const Expr first = element * variable.components;
    return accessScalars(b, inst,
                         [&](uint32_t component) { return std::pair(inst.object, (first + component).value()); });
  });
}

}  // namespace wavelane::cpu
