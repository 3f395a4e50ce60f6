#include "texel/lower_textures.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "ir/sampling.h"
#include "passes/rewrite.h"
#include "support/refuse.h"
#include "texel/default_format.h"
#include "texel/sampling.h"

namespace wavelane::texel {
namespace {

using enum ir::Op;
using ir::Type;
using ir::Values;

constexpr size_t kMaxGrowth = 1 << 20;
/// Up to this length, an array's states are constants of the code.
constexpr uint32_t kLongestShortArray = 16;

/// Leaves only the distinct states in `elements`, in order and without the default.
template <class State>
StateTable takeTable(std::vector<State>& elements) {
  std::set<State> distinct(elements.begin(), elements.end());
  distinct.erase(State{});
  const std::vector<State> all = std::exchange(elements, {distinct.begin(), distinct.end()});
  StateTable table;
  table.reserve(all.size() + 1);
  for (const State& state : all)
    table.push_back(state == State{} ? 0 : std::ranges::upper_bound(elements, state) - elements.begin());
  table.push_back(0);
  return table;
}

/// Reads a StateTable from the resource that holds it.
Expr loadState(uint32_t table, const Expr& index) {
  ir::Builder& builder = index.builder();
  const auto ask = [&](ir::Op op, Values operands) {
    ir::Inst* inst = builder.emit(op, std::move(operands), {Type::I32});
    inst->object = table;
    return index.like(inst->result());
  };
  const Expr last = ask(BufferSize, {builder.u32(0)}) - 1;
  return ask(BufferLoad, {builder.u32(0), index.apply(UMin, last).value(), builder.u32(0)});
}

/// The distinct views or samplers of an array, numbered from 1. State 0 is the default.
struct States {
  std::vector<size_t> examples;  ///< An element that has each.
  std::vector<uint64_t> table;   ///< Each element's state.
  bool allAlike = false;
  std::optional<uint32_t> variable;  ///< The table in the kernel.
  std::optional<uint32_t> resource;  ///< Or the StateTable that a dispatch binds in its place.

  /// 0 past the array's end.
  Expr at(const Expr& index) {
    if (resource) return loadState(*resource, index);
    const auto count = static_cast<uint32_t>(table.size());
    if (allAlike) return index.like(0).unless(index < count, table[0]);
    if (!variable) {
      variable = index.builder().addVariable(
          {.name = "bound state[]", .space = ir::Space::Constant, .dimensions = {count}, .contents = table});
    }
    return index.like(index.builder().load(*variable, index.apply(UMin, count - 1).value())[0])
        .unless(index >= count, 0);
  }
};

class Lowering {
 public:
  Lowering(ir::Kernel& kernel, const Specialization& specialization)
      : kernel_(kernel), specialization_(specialization) {}

  void run() {
    const size_t most = kernel_.instCount() + kMaxGrowth;
    const auto converts = [&](const ir::Inst& inst) {
      return (inst.op == TextureLoad || inst.op == TextureStore || has(inst.op, ir::kSampler)) &&
             !specialization_.at(inst.object).leftToHardware;
    };
    declareTables();
    guardAtomics();
    passes::expandEach(kernel_, converts, [&](ir::Builder& builder, const ir::Inst& inst) {
      if (kernel_.instCount() > most)
        refuse("the texture accesses of '{}' take over {} operations, which is the limit", kernel_.entry.name,
               kMaxGrowth);
      return lowerAccess(builder, inst);
    });
  }

 private:
  void declareTables() {
    std::vector<ResourceInfo>& resources = kernel_.entry.resources;
    for (size_t index = 0; index < specialization_.size(); ++index) {
      const BoundResource& bound = specialization_[index];
      if (!bound.hasTable) continue;
      States& states =
          resources[index].kind == ResourceKind::Sampler ? statesOf(bound.samplers) : statesOf(bound.views);
      states.resource = static_cast<uint32_t>(resources.size());
      resources.push_back({.name = "$States of " + resources[index].name, .element = {.size = 4}, .used = true});
    }
  }

  /// An atomic takes each texel to be of its own size, so it could reach outside a view of smaller ones. In Vulkan an
  /// array may hold such views among those that it is used with. They become elements past the array's end.
  void guardAtomics() {
    passes::rebuild(kernel_, [&](passes::Substitution&, ir::Builder& builder, ir::Inst& inst) {
      if (inst.op == TextureAtomic)
        inst.operands[ir::positionOf(TextureAtomic, "arrayIndex")] = guardedIndex(builder, inst);
      builder.append(&inst);
    });
  }

  ir::Value* guardedIndex(ir::Builder& builder, const ir::Inst& atomic) {
    const auto suits = [&](const BoundView& view) {
      return view.format == Format::Unknown || formatInfo(view.format).bytes == byteSize(atomic.result()->type);
    };
    const std::vector<BoundView>& views = specialization_.at(atomic.object).views;
    ir::Value* index = atomic.arrayIndex();
    if (std::ranges::all_of(views, suits)) return index;
    if (const ResourceInfo& resource = kernel_.resource(atomic); resource.arraySize == 0)
      refuse("'{}' has the format {}, which does not suit its atomics", resource.name,
             formatInfo(views[0].format).name);
    return forEachState(builder, index, views, [&](const BoundView& view) {
      return Values{suits(view) ? index : builder.u32(UINT32_MAX)};
    })[0];
  }

  Values lowerAccess(ir::Builder& builder, const ir::Inst& inst) {
    ir::Value* index = inst.arrayIndex();
    return forEachState(builder, index, specialization_.at(inst.object).views, [&](const BoundView& bound) {
      if (bound.format == Format::Unknown) return zerosFor(inst);
      if (const FormatInfo& format = formatInfo(bound.format); inst.op == TextureStore && !format.writable)
        refuse("'{}' has the format {}, which a shader cannot write", kernel_.resource(inst).name, format.name);
      const TextureView view(builder, inst.object, index, bound);
      if (!has(inst.op, ir::kSampler)) return loadOrStore(view, inst);
      return forEachState(builder, inst.samplerIndex(), specialization_.at(inst.sampler).samplers,
                          [&](const Sampler& sampler) { return resultsOf(inst, sample(view, sampler, inst)); });
    });
  }

  Values zerosFor(const ir::Inst& inst) {
    Values zeros;
    for (const ir::Value* result : inst.results) zeros.push_back(kernel_.constant(result->type, 0));
    return zeros;
  }

  static Values resultsOf(const ir::Inst& inst, const Texel& texel) {
    if (inst.results[0]->type == Type::I64) {
      const auto word = [&](size_t channel) { return texel[channel].to(Bitcast, Type::I32).to(ZExt, Type::I64); };
      const Expr low = word(0);
      return {(low | word(1) << 32).value()};
    }
    Values results;
    for (const ir::Value* result : inst.results)
      results.push_back(texel[results.size()].to(Bitcast, result->type).value());
    return results;
  }

  static Values loadOrStore(const TextureView& view, const ir::Inst& inst) {
    ir::Builder& b = view.builder();
    const Position position = {Expr(b, inst.x()), Expr(b, inst.y()), Expr(b, inst.z())};
    if (inst.op == TextureLoad)
      return resultsOf(inst, view.swizzled(view.scale(view.fetch(position, Expr(b, inst.mip())))));

    Texel texel = exprsOf(b, Values(inst.data().begin(), inst.data().end()));
    if (texel[0].type() == Type::I64) texel = {texel[0].to(ITrunc, Type::I32), (texel[0] >> 32).to(ITrunc, Type::I32)};
    texel.resize(4, texel[0].like(0));
    view.store(position, texel);
    return {};
  }

  /// Emits `body` once for each distinct state that an array's element can have, and branches to the right one.
  /// Past the array's end an element has the default state.
  template <class State, class Body>
  Values forEachState(ir::Builder& builder, ir::Value* index, const std::vector<State>& elements, const Body& body) {
    States& states = statesOf(elements);
    if (index->isConstant() && !states.resource)
      return body(index->bits < elements.size() ? elements[index->bits] : State{});

    const auto emit = [&](size_t state) { return body(state == 0 ? State{} : elements[states.examples[state - 1]]); };
    if (states.examples.empty()) return emit(0);

    const Expr state = states.at({builder, index});
    return builder
        .block([&](ir::Inst* block) {
          for (size_t candidate = 1; candidate <= states.examples.size(); ++candidate) {
            builder.when(state.equals(candidate).value(), [&] { builder.exit(block, emit(candidate)); });
          }
          return emit(0);
        })
        ->results;
  }

  /// An array may have a million elements, so all its accesses share one table.
  template <class State>
  States& statesOf(const std::vector<State>& elements) {
    const auto [entry, added] = states_.try_emplace(&elements);
    States& states = entry->second;
    if (!added) return states;
    for (size_t element = 0; element < elements.size(); ++element) {
      const auto isAlike = [&](size_t example) { return elements[example] == elements[element]; };
      const size_t known = std::ranges::find_if(states.examples, isAlike) - states.examples.begin();
      const bool isDefault = elements[element] == State{};
      if (!isDefault && known == states.examples.size()) states.examples.push_back(element);
      states.table.push_back(isDefault ? 0 : known + 1);
    }
    states.allAlike = std::ranges::adjacent_find(states.table, std::not_equal_to()) == states.table.end();
    return states;
  }

  ir::Kernel& kernel_;
  const Specialization& specialization_;

  std::map<const void*, States> states_;
};

}  // namespace

Specialization typicalSpecialization(const EntryPointInfo& entry) {
  Specialization specialization;
  for (const ResourceInfo& resource : entry.resources) {
    BoundResource& bound = specialization.emplace_back();
    const size_t count = resource.arraySize == ResourceInfo::kUnbounded ? 1 : std::max(resource.arraySize, 1U);
    if (!resource.used) continue;
    if (resource.kind == ResourceKind::Sampler) {
      bound.samplers.assign(count, resource.defaultSampler.value_or(Sampler{}));
    } else if (!ir::isPlainBuffer(resource.kind)) {
      bound.views.assign(count, {defaultFormat(resource)});
    }
  }
  return specialization;
}

std::vector<StateTable> takeTables(Specialization& specialization) {
  std::vector<StateTable> tables;
  for (size_t index = 0; index < specialization.size(); ++index) {
    BoundResource& bound = specialization[index];
    const bool isLong = std::max(bound.views.size(), bound.samplers.size()) > kLongestShortArray;
    if (!isLong) continue;
    bound.hasTable = true;
    tables.push_back(bound.views.empty() ? takeTable(bound.samplers) : takeTable(bound.views));
  }
  return tables;
}

void lowerTextures(ir::Kernel& kernel, const Specialization& specialization) { Lowering(kernel, specialization).run(); }

}  // namespace wavelane::texel
