#include "job/plan.h"

#include <algorithm>

#include "io/image.h"
#include "job/addresses.h"

namespace wavelane::job {
namespace {

bool anyHasConstant(const std::vector<Plan::Pass>& passes, const std::string& name) {
  return std::ranges::any_of(passes,
                             [&](const Plan::Pass& pass) { return findConstant(*pass.entry, name).has_value(); });
}

std::optional<Slot> findLiteral(const EntryPointInfo& entry, const std::string& name) {
  const std::optional<Slot> slot = findSlot(entry, name);
  if (!slot) return std::nullopt;
  const ResourceInfo& variable = entry.resources[slot->resource];
  return variable.kind == ResourceKind::StructuredBuffer && !variable.writable && !isHeap(variable) ? slot
                                                                                                    : std::nullopt;
}

bool anyCanSet(const std::vector<Plan::Pass>& passes, const std::string& name) {
  return anyHasConstant(passes, name) || std::ranges::any_of(passes, [&](const Plan::Pass& pass) {
           return findLiteral(*pass.entry, name).has_value();
         });
}

/// Of all the variables, or of all the constants.
std::vector<std::string> namesIn(const std::vector<std::vector<Plan::Pass>>& steps, bool constants) {
  std::vector<std::string> names;
  for (const std::vector<Plan::Pass>& passes : steps) {
    for (const Plan::Pass& pass : passes) {
      for (const ResourceInfo& resource : pass.entry->resources) {
        if (!constants) names.push_back(resource.name);
        if (!constants || resource.kind != ResourceKind::ConstantBuffer) continue;
        for (const Member& member : resource.element.members) names.push_back(member.name);
      }
    }
  }
  return names;
}

/// Of a descriptor heap's types, the only one that the resource could have, if there is just one.
const ResourceInfo* variableFor(const ResourceSpec& spec, const EntryPointInfo& entry, Slot slot) {
  const ResourceInfo* found = &entry.resources[slot.resource];
  if (!isHeap(*found)) return found;
  const std::string& heap = found->name;
  found = nullptr;
  for (const ResourceInfo& variable : entry.resources) {
    if (variable.name != heap || isTexture(variable.kind) != (spec.size || io::isPicturePath(spec.source.file)))
      continue;
    if (found != nullptr && (found->kind != variable.kind || nameOf(found->element) != nameOf(variable.element)))
      return nullptr;
    found = &variable;
  }
  return found;
}

}  // namespace

bool needsBinding(const ResourceInfo& variable) {
  return variable.used && variable.kind != ResourceKind::ConstantBuffer && !variable.defaultSampler &&
         !isHeap(variable);
}

Program compile(const Shader& shader) {
  return shader.place.blame([&] {
    return shader.source ? Program::fromSource(*shader.source, shader.options, shader.path)
                         : Program::fromFile(shader.path, shader.options);
  });
}

Plan::Plan(const Job& job)
    : job_(job),
      declarations_(job.resources.size()),
      relatives_(job.resources.size()),
      addressed_(addressedResources(job)),
      bound_(job.resources.size()),
      mentioned_(job.resources.size()) {
  for (const Shader& shader : job.shaders) programs_.push_back(compile(shader));
  for (ResourceId id = 0; id < job.resources.size(); ++id) {
    const ResourceSpec& spec = job.resources[id];
    if (spec.view) relate(id, *spec.model);
    if (spec.model) mentioned_[*spec.model] = true;
  }
  for (const Save& save : job.saves) mentioned_[save.resource] = true;
  for (const Expectation& expectation : job.expectations) mentioned_[expectation.resource] = true;
  for (const ResourceId id : job.prints) mentioned_[id] = true;
  for (const ResourceId id : addressed_) bound_[id] = true;
  resolve(job.steps);
  reviewUnusedResources();
  refuseUnknownConstants();
  shareDeclarations();
}

std::vector<const ResourceInfo*> Plan::unbound() const {
  std::vector<const ResourceInfo*> variables;
  for (const std::vector<Pass>& passes : passes_) {
    for (const Pass& pass : passes) {
      std::vector<bool> given(pass.entry->resources.size());
      for (const Link& link : pass.links) given[link.slot.resource] = true;
      for (const Literal& literal : pass.literals) given[literal.slot.resource] = true;
      for (size_t index = 0; index < given.size(); ++index) {
        if (!given[index] && needsBinding(pass.entry->resources[index]))
          variables.push_back(&pass.entry->resources[index]);
      }
    }
  }
  return variables;
}

std::vector<std::string> Plan::inputFiles() const {
  std::vector<std::string> files = job::inputFiles(job_);
  for (const Program& program : programs_) std::ranges::copy(program.dependencies(), std::back_inserter(files));
  return files;
}

void Plan::relate(ResourceId first, ResourceId second) {
  relatives_[first].push_back(second);
  relatives_[second].push_back(first);
  mentioned_[first] = mentioned_[second] = true;
}

void Plan::resolve(const std::vector<Step>& steps) {
  for (const Step& step : steps) {
    if (const auto* dispatch = std::get_if<Dispatch>(&step.action)) resolve(*dispatch, step.place);
    if (const auto* repeat = std::get_if<Repeat>(&step.action)) resolve(repeat->steps);
    if (const auto* copy = std::get_if<Copy>(&step.action)) relate(copy->from, copy->to);
    if (const auto* swap = std::get_if<Swap>(&step.action)) relate(swap->first, swap->second);
    if (const auto* copy = std::get_if<CopyCounter>(&step.action)) mentioned_[copy->from] = mentioned_[copy->to] = true;
    if (const auto* clear = std::get_if<Clear>(&step.action)) mentioned_[clear->resource] = true;
    if (const auto* mips = std::get_if<GenerateMips>(&step.action)) mentioned_[mips->resource] = true;
  }
}

void Plan::resolve(const Dispatch& dispatch, const JobLocation& place) {
  std::vector<Pass>& passes = passes_.emplace_back();
  place.blame([&] {
    for (std::string& name : programs_[dispatch.shader].passes(dispatch.name)) {
      passes.push_back(link(dispatch, std::move(name)));
    }
    if (passes.empty()) refuse("the technique '{}' has no compute pass", dispatch.name);
  });
  for (const Dispatch::Binding& binding : dispatch.bindings) {
    const auto declares = [&](const Pass& pass) { return findSlot(*pass.entry, binding.variable).has_value(); };
    if (std::ranges::none_of(passes, declares))
      binding.place.blame([&] { slotNamed(*passes[0].entry, binding.variable); });
  }
  for (const Setting& setting : dispatch.settings) {
    if (!anyCanSet(passes, setting.name)) setting.place.blame([&] { constantNamed(*passes[0].entry, setting.name); });
  }
  std::vector<Counter>& counters = counters_.emplace_back();
  for (const Dispatch::Counter& named : dispatch.counters) counters.push_back(counter(named, passes));
  if (const auto* each = std::get_if<Dispatch::ThreadForEach>(&dispatch.extent)) mentioned_[each->resource] = true;
  if (const auto* indirect = std::get_if<Dispatch::Indirect>(&dispatch.extent)) mentioned_[indirect->buffer] = true;
}

const std::vector<Plan::Link>& Plan::linksByName(const EntryPointInfo& entry) {
  const auto [known, isNew] = linksByName_.try_emplace(&entry);
  for (ResourceId id = 0; isNew && id < job_.resources.size(); ++id) {
    const std::optional<Slot> slot = findSlot(entry, job_.resources[id].name);
    if (!slot) continue;
    known->second.push_back({*slot, id});
    bound_[id] = true;
  }
  return known->second;
}

Plan::Pass Plan::link(const Dispatch& dispatch, std::string name) {
  const EntryPointInfo& entry = programs_[dispatch.shader].reflect(name);
  Pass pass{std::move(name), &entry, linksByName(entry)};
  for (const Dispatch::Binding& binding : dispatch.bindings) {
    std::optional<Slot> slot = findSlot(entry, binding.variable);
    if (!slot) continue;
    std::erase_if(pass.links, [&](const Link& link) {
      return link.slot.resource == slot->resource && link.slot.element >= slot->element &&
             link.slot.element - slot->element < binding.resources.size();
    });
    for (const ResourceId resource : binding.resources) {
      pass.links.push_back({*slot, resource});
      bound_[resource] = true;
      ++slot->element;
    }
  }
  for (const Link& link : pass.links)
    declare(link.resource, variableFor(job_.resources[link.resource], entry, link.slot));
  for (const std::vector<Setting>* settings : {&job_.settings, &dispatch.settings}) {
    for (const Setting& setting : *settings) {
      if (findConstant(entry, setting.name)) {
        pass.settings.push_back(&setting);
      } else if (const std::optional<Slot> slot = findLiteral(entry, setting.name)) {
        if (!setting.addresses.empty())
          setting.place.fail("'{}' is a buffer; give it an address by a resource's 'addresses'", setting.name);
        pass.literals.push_back({*slot, &setting});
      }
    }
  }
  return pass;
}

void Plan::declare(ResourceId resource, const ResourceInfo* variable) {
  // A raw buffer says nothing of what it holds.
  const auto rank = [](const ResourceInfo& info) {
    return (info.used ? 4 : 0) + (info.format != Format::Unknown ? 2 : 0) +
           (info.kind != ResourceKind::RawBuffer ? 1 : 0);
  };
  const ResourceInfo*& declaration = declarations_[resource];
  if (variable != nullptr && (declaration == nullptr || rank(*variable) > rank(*declaration))) declaration = variable;
}

Plan::Counter Plan::counter(const Dispatch::Counter& counter, const std::vector<Pass>& passes) const {
  if (counter.resource) return {*counter.resource, counter.value};
  for (const Pass& pass : passes) {
    for (const Link& link : pass.links) {
      if (link.slot == findSlot(*pass.entry, counter.name)) return {link.resource, counter.value};
    }
  }
  return {counter.place.blame([&] { return job_.resourceNamed(counter.name); }), counter.value};
}

void Plan::shareDeclarations() {
  std::vector<ResourceId> pending;
  for (ResourceId id = 0; id < declarations_.size(); ++id) {
    if (declarations_[id] != nullptr) pending.push_back(id);
  }
  for (size_t next = 0; next < pending.size(); ++next) {
    for (const ResourceId relative : relatives_[pending[next]]) {
      if (declarations_[relative] != nullptr) continue;
      declarations_[relative] = declarations_[pending[next]];
      pending.push_back(relative);
    }
  }
}

/// A resource that nothing uses is harmless, unless its name may be a slip for a variable's.
void Plan::reviewUnusedResources() {
  constexpr size_t kMaxWarnings = 100;
  const std::vector<std::string> variables = namesIn(passes_, false);
  std::vector<std::string> lacking;
  for (const ResourceInfo* variable : unbound()) lacking.push_back(variable->name);
  for (ResourceId id = 0; id < mentioned_.size() && !passes_.empty() && warnings_.size() < kMaxWarnings; ++id) {
    const ResourceSpec& spec = job_.resources[id];
    if (bound_[id]) continue;
    // A slip in a name is often repeated in `like` or `threads`, and the command line always repeats it.
    std::string hint = suggestName(spec.name, lacking);
    if (mentioned_[id] && hint.empty() && spec.place.inFile()) continue;
    if (anyHasConstant(passes_[0], spec.name)) spec.place.blame([&] { slotNamed(*passes_[0][0].entry, spec.name); });
    if (hint.empty()) hint = suggestName(spec.name, variables);
    if (hint.empty() && !lacking.empty()) hint = fmt::format("; nothing is bound to '{}'", lacking[0]);
    const std::string message = fmt::format("no shader has a resource '{}', and no step binds it{}", spec.name, hint);
    if (!hint.empty() || !spec.place.inFile()) spec.place.fail("{}", message);
    warnings_.push_back(spec.place.say(Severity::Warning, message));
  }
}

void Plan::refuseUnknownConstants() const {
  for (const Setting& setting : job_.settings) {
    if (std::ranges::any_of(passes_, [&](const auto& passes) { return anyCanSet(passes, setting.name); })) continue;
    setting.place.fail("no shader has a constant '{}'{}", setting.name,
                       suggestName(setting.name, namesIn(passes_, true)));
  }
}

}  // namespace wavelane::job
