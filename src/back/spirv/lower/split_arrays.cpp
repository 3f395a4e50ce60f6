// A SPIR-V array of resources has one declaration, but the elements that are bound to it may need several. This gives
// each group of elements that can share one a resource of its own, and makes an access choose among them by its index.
#include <algorithm>
#include <utility>

#include "back/spirv/lower/lowering.h"
#include "ir/expr.h"
#include "support/refuse.h"

namespace wavelane::spirv {
namespace {

using ir::Expr;
using ir::Op;
using ir::Values;

constexpr size_t kMaxRunsWithoutTable = 16;

/// The new resources that an old one became. Their elements, laid end to end, are its places.
struct Parts {
  struct Part {
    uint32_t resource = 0;
    uint32_t firstPlace = 0;
    uint32_t count = 0;
  };
  /// Consecutive elements at consecutive places.
  struct Run {
    uint32_t element = 0;
    uint32_t place = 0;
    uint32_t count = 0;
  };
  static constexpr uint32_t kUnbound = UINT32_MAX;

  bool samplers = false;
  std::vector<Part> parts;
  std::vector<uint64_t> places;  ///< Of each old element.
  std::vector<Run> runs;
  std::optional<uint32_t> table;

  void add(uint32_t element, uint32_t place) {
    places[element] = place;
    if (runs.empty() || runs.back().element + runs.back().count != element) runs.push_back({element, place});
    ++runs.back().count;
  }
};

class Splitter {
 public:
  Splitter(ir::Kernel& kernel, std::vector<Format>& formats) : kernel_(kernel), formats_(formats) {}

  void split(const ResourceInfo& info, const Views::value_type& views, bool shareArrays) {
    const auto resource = static_cast<uint32_t>(old_.size());
    Parts& parts = old_.emplace_back();
    parts.samplers = info.kind == ResourceKind::Sampler;

    const size_t first = descriptors.size();
    for (uint32_t element = 0; element < views.size(); ++element) {
      if (!views[element]) continue;
      const auto candidates = shareArrays ? formats_.begin() + static_cast<ptrdiff_t>(first) : formats_.end();
      const size_t part = std::find(candidates, formats_.end(), *views[element]) - formats_.begin();
      if (part == descriptors.size()) {
        descriptors.push_back({.resource = resource});
        formats_.push_back(*views[element]);
      }
      descriptors[part].elements.push_back(element);
    }

    parts.places.assign(views.size(), Parts::kUnbound);
    uint32_t place = 0;
    for (size_t part = first; part < descriptors.size(); ++part) {
      const auto count = static_cast<uint32_t>(descriptors[part].elements.size());
      parts.parts.push_back({static_cast<uint32_t>(part), place, count});
      for (const uint32_t element : descriptors[part].elements) parts.add(element, place++);
      ResourceInfo& added = kernel_.entry.resources.emplace_back(info);
      added.arraySize = count > 1 ? count : 0;
    }
  }

  void redirectAll() {
    passes::expandEach(
        kernel_, [](const ir::Inst& inst) { return has(inst.op, ir::kResource); },
        [&](ir::Builder& b, const ir::Inst& inst) { return redirect(b, inst); });
  }

  std::vector<Descriptor> descriptors;

 private:
  using Access = std::function<Values(uint32_t resource, ir::Value* index)>;

  Values redirect(ir::Builder& b, const ir::Inst& inst) {
    const auto access = [&](uint32_t resource, ir::Value* index) -> ir::Inst& {
      ir::Inst& copy = repeat(b, inst);
      copy.object = resource;
      copy.setOperand(ir::Role::ArrayIndex, index);
      return copy;
    };
    return choose(b, inst, old_[inst.object], inst.arrayIndex(), [&](uint32_t resource, ir::Value* index) {
      if (!has(inst.op, ir::kSampler)) return access(resource, index).results;
      return choose(b, inst, old_[inst.sampler], inst.samplerIndex(), [&](uint32_t sampler, ir::Value* samplerIndex) {
        ir::Inst& copy = access(resource, index);
        copy.sampler = sampler;
        copy.setOperand(ir::Role::SamplerIndex, samplerIndex);
        return copy.results;
      });
    });
  }

  Values choose(ir::Builder& b, const ir::Inst& inst, Parts& parts, ir::Value* index, const Access& access) {
    if (parts.parts.empty()) return zerosFor(b, inst);
    const Expr place = placeOf(b, parts, Expr(b, index));
    const Parts::Part& last = parts.parts.back();
    return onlyIf(
        b, (place < last.firstPlace + last.count).value(), [&] { return search(b, parts.parts, place, access); },
        [&] { return zerosFor(b, inst); });
  }

  static Values search(ir::Builder& b, std::span<const Parts::Part> parts, const Expr& place, const Access& access) {
    if (parts.size() == 1) {
      return access(parts[0].resource, parts[0].count == 1 ? b.u32(0) : (place - parts[0].firstPlace).value());
    }
    const size_t half = parts.size() / 2;
    return onlyIf(
        b, (place < parts[half].firstPlace).value(), [&] { return search(b, parts.first(half), place, access); },
        [&] { return search(b, parts.subspan(half), place, access); });
  }

  static Expr placeOf(ir::Builder& b, Parts& parts, Expr index) {
    const auto count = static_cast<uint32_t>(parts.places.size());
    if (parts.samplers) index = index.apply(Op::UMin, count - 1);
    if (parts.runs.size() == 1 && parts.runs[0].element == 0) return index;
    if (parts.runs.size() <= kMaxRunsWithoutTable) {
      Expr place = index.like(Parts::kUnbound);
      for (const Parts::Run& run : parts.runs) {
        const Expr along = index - run.element;
        place = place.unless(along < run.count, along + run.place);
      }
      return place;
    }
    const ir::Value* known = index.value();
    if (known->isConstant()) return index.like(known->bits < count ? parts.places[known->bits] : Parts::kUnbound);
    if (!parts.table) {
      parts.table = b.addVariable(
          {.name = "places[]", .space = ir::Space::Constant, .dimensions = {count}, .contents = parts.places});
    }
    return index.like(b.load(*parts.table, index.value())[0]).unless(index >= count, Parts::kUnbound);
  }

  ir::Kernel& kernel_;
  std::vector<Format>& formats_;
  std::vector<Parts> old_;
};

}  // namespace

std::vector<Descriptor> splitResourceArrays(ir::Kernel& kernel, const Target& target, const Views& views,
                                            std::vector<Format>& formats) {
  const std::vector<ResourceInfo> resources = std::exchange(kernel.entry.resources, {});
  std::vector<bool> accessed(resources.size());
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (has(inst.op, ir::kResource)) accessed[inst.object] = true;
    if (has(inst.op, ir::kSampler)) accessed[inst.sampler] = true;
  });

  Splitter splitter(kernel, formats);
  for (size_t i = 0; i < resources.size(); ++i) {
    Views::value_type elements = accessed[i] ? views[i] : Views::value_type();
    if (accessed[i] && resources[i].kind == ResourceKind::DeviceMemory) elements = {Format::Unknown};
    const bool needsNullSampler = resources[i].kind == ResourceKind::Sampler && resources[i].arraySize != 0;
    if (needsNullSampler) elements.emplace_back(Format::Unknown);
    splitter.split(resources[i], elements, target.indexesArrays);
  }
  splitter.redirectAll();
  return std::move(splitter.descriptors);
}

void flattenResourceArrays(ir::Kernel& kernel) {
  const std::vector<ResourceInfo> resources = std::exchange(kernel.entry.resources, {});
  std::vector<Format> formats;
  Splitter splitter(kernel, formats);
  for (const ResourceInfo& resource : resources) {
    const bool unbounded = resource.arraySize == ResourceInfo::kUnbounded;
    if (unbounded && resource.used)
      refuse("-fspv-flatten-resource-arrays cannot flatten '{}', which has no size", resource.name);
    splitter.split(resource, Views::value_type(unbounded ? 0 : std::max(resource.arraySize, 1U), Format::Unknown),
                   false);
  }
  splitter.redirectAll();
  for (size_t i = 0; i < splitter.descriptors.size(); ++i) {
    const Descriptor& origin = splitter.descriptors[i];
    if (resources[origin.resource].arraySize == 0) continue;
    ResourceInfo& element = kernel.entry.resources[i];
    element.name += fmt::format("[{}]", origin.elements[0]);
    element.descriptor.binding += origin.elements[0];
    if (element.descriptor.counter) *element.descriptor.counter += origin.elements[0];
  }
}

}  // namespace wavelane::spirv
