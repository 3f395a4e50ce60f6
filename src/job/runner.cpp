#include "job/runner.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "job/addresses.h"
#include "resolver/resolve.h"

namespace wavelane::job {
namespace {

void copy(const Resource& from, const Resource& to) {
  if (from.index() != to.index() || std::holds_alternative<Sampler>(from))
    refuse("a copy takes two buffers or two textures");
  if (const auto* buffer = std::get_if<Buffer>(&to)) return buffer->copyFrom(std::get<Buffer>(from));
  std::get<Texture>(to).copyFrom(std::get<Texture>(from));
}

Resource duplicate(const Device& device, const Resource& original) {
  const auto* buffer = std::get_if<Buffer>(&original);
  const Resource twin = buffer != nullptr ? Resource(Buffer(device, buffer->size()))
                                          : Texture(device, std::get<Texture>(original).shape());
  copy(original, twin);
  return twin;
}

/// Null unless the entry point uses addresses.
const ResourceInfo* deviceMemoryOf(const EntryPointInfo& entry) {
  const auto found = std::ranges::find(entry.resources, ResourceKind::DeviceMemory, &ResourceInfo::kind);
  return found != entry.resources.end() ? &*found : nullptr;
}

void collectSwapped(const std::vector<Step>& steps, std::vector<ResourceId>& names) {
  for (const Step& step : steps) {
    if (const auto* swap = std::get_if<Swap>(&step.action)) names.insert(names.end(), {swap->first, swap->second});
    if (const auto* repeat = std::get_if<Repeat>(&step.action)) collectSwapped(repeat->steps, names);
  }
}

}  // namespace

Runner::Runner(const Plan& plan, Device device)
    : plan_(plan),
      device_(std::move(device)),
      resources_(createResources(plan, device_)),
      meanings_(resources_.size()),
      uses_(resources_.size()) {
  std::iota(meanings_.begin(), meanings_.end(), 0);
}

std::vector<Kernel>& Runner::kernels(const Dispatch& dispatch) {
  bound_.clear();
  for (const Plan::Pass& pass : plan_.passes(dispatch)) {
    for (const Plan::Link& link : pass.links) bound_.push_back(meanings_[link.resource]);
    for (const Setting* setting : pass.settings) {
      for (const Address& address : setting->addresses) bound_.push_back(meanings_[address.resource]);
    }
  }
  if (kernels_.size() <= dispatch.number) kernels_.resize(dispatch.number + 1);
  auto& known = kernels_[dispatch.number];
  if (const auto found = known.find(bound_); found != known.end()) return found->second;

  std::vector<Kernel> made;
  for (const Plan::Pass& pass : plan_.passes(dispatch)) {
    Kernel& kernel = made.emplace_back(device_, plan_.programs()[dispatch.shader], pass.name);
    for (const Plan::Link& link : pass.links) kernel.bind(link.slot, (*this)[link.resource].resource);
    for (const Setting* setting : pass.settings) {
      const auto locate = [&](const Address& address) { return (*this)[address.resource].locate(address); };
      const std::vector<Number> values =
          withAddresses(*setting, *constantNamed(*pass.entry, setting->name).type, locate);
      setting->place.blame([&] { kernel.set(setting->name, values); });
    }
    for (const Plan::Literal& literal : pass.literals) {
      const resolver::Request request{.source = {.data = literal.setting->values}};
      const ResourceInfo* variable = &pass.entry->resources[literal.slot.resource];
      const auto bind = [&] { kernel.bind(literal.slot, resolver::resolve(device_, request, {variable}).resource); };
      literal.setting->place.blame(bind, literal.setting->name);
    }
  }
  return known[bound_] = std::move(made);
}

std::vector<ResourceId> Runner::outputs(const Step& step) const {
  if (const auto* copy = std::get_if<Copy>(&step.action)) return {copy->to};
  if (const auto* copy = std::get_if<CopyCounter>(&step.action)) return {copy->to};
  if (const auto* clear = std::get_if<Clear>(&step.action)) return {clear->resource};
  if (const auto* mips = std::get_if<GenerateMips>(&step.action)) return {mips->resource};
  const auto* dispatch = std::get_if<Dispatch>(&step.action);
  if (dispatch == nullptr) return {};
  std::vector<ResourceId> names;
  std::unordered_set<ResourceId> seen;
  for (const Plan::Pass& pass : plan_.passes(*dispatch)) {
    for (const Plan::Link& link : pass.links) {
      const ResourceInfo& variable = pass.entry->resources[link.slot.resource];
      if (variable.used && variable.writable && seen.insert(link.resource).second) names.push_back(link.resource);
    }
    const ResourceInfo* memory = deviceMemoryOf(*pass.entry);
    if (memory == nullptr || !memory->writable) continue;
    for (const ResourceId name : plan_.addressed()) {
      if (seen.insert(name).second) names.push_back(name);
    }
  }
  return names;
}

void Runner::prepare() {
  prepare(plan_.job().steps);
  std::iota(meanings_.begin(), meanings_.end(), 0);
}

void Runner::prepare(const std::vector<Step>& steps) {
  for (const Step& step : steps) {
    const auto* repeat = std::get_if<Repeat>(&step.action);
    if (repeat == nullptr) {
      step.place.blame([&] { prepare(step); });
      continue;
    }
    // Once the swaps have come full circle, further circles bring nothing new.
    std::vector<ResourceId> swapped;
    collectSwapped(repeat->steps, swapped);
    const auto meaningOf = [&](ResourceId name) { return meanings_[name]; };
    std::vector<ResourceId> before;
    std::ranges::transform(swapped, std::back_inserter(before), meaningOf);
    for (uint32_t done = 0, left = repeat->count; left > 0;) {
      prepare(repeat->steps);
      ++done;
      left = std::ranges::equal(swapped, before, {}, meaningOf) ? (left - 1) % done : left - 1;
    }
  }
}

void Runner::noteRead(ResourceId name) {
  Use& use = uses_[(*this)[name].owner];
  if (use == Use::None) use = Use::Read;
}

void Runner::noteWritten(ResourceId name) {
  Use& use = uses_[(*this)[name].owner];
  use = use == Use::None || use == Use::Written ? Use::Written : Use::ReadThenWritten;
}

void Runner::prepare(const Step& step) {
  if (std::holds_alternative<Swap>(step.action)) return execute(step);
  if (const auto* dispatch = std::get_if<Dispatch>(&step.action)) return prepare(*dispatch);
  if (const auto* copy = std::get_if<Copy>(&step.action)) noteRead(copy->from);
  for (const ResourceId name : outputs(step)) noteWritten(name);
}

void Runner::prepare(const Dispatch& dispatch) {
  if (const auto* indirect = std::get_if<Dispatch::Indirect>(&dispatch.extent)) noteRead(indirect->buffer);
  std::vector<Kernel>& made = kernels(dispatch);
  for (size_t pass = 0; pass < made.size(); ++pass) {
    Kernel& kernel = made[pass];
    kernel.prepare(groupsOf(dispatch, kernel));
    const std::vector<Plan::Link>& links = plan_.passes(dispatch)[pass].links;
    for (const Plan::Link& link : links) {
      if (kernel.reads(link.slot)) noteRead(link.resource);
    }
    if (const ResourceInfo* memory = deviceMemoryOf(kernel.info())) {
      for (const ResourceId name : plan_.addressed()) {
        noteRead(name);
        if (memory->writable) noteWritten(name);
      }
    }
    for (const Plan::Link& link : links) {
      if (kernel.writes(link.slot)) noteWritten(link.resource);
    }
  }
}

void Runner::run() {
  forEachRun(plan_.job().steps, [&](const Step& step) { execute(step); });
}

void Runner::dispatch(const Dispatch& dispatch) {
  for (const Plan::Counter& counter : plan_.counters(dispatch))
    (*this)[counter.resource].buffer().setCounter(counter.value);
  for (Kernel& kernel : kernels(dispatch)) {
    if (const auto* indirect = std::get_if<Dispatch::Indirect>(&dispatch.extent)) {
      kernel.dispatchIndirect((*this)[indirect->buffer].buffer(), indirect->offset);
    } else {
      kernel.dispatch(groupsOf(dispatch, kernel));
    }
  }
}

Size3 Runner::groupsOf(const Dispatch& dispatch, const Kernel& kernel) const {
  if (const auto* groups = std::get_if<Dispatch::Groups>(&dispatch.extent)) return groups->count;
  if (const auto* threads = std::get_if<Dispatch::Threads>(&dispatch.extent)) return kernel.groupsFor(threads->count);
  const auto* each = std::get_if<Dispatch::ThreadForEach>(&dispatch.extent);
  return each != nullptr ? kernel.groupsFor((*this)[each->resource].extent()) : Size3{};
}

void Runner::execute(const Step& step) {
  const Runner& named = *this;
  device_.throwIfCancelled();
  step.place.blame([&] {
    if (const auto* action = std::get_if<Dispatch>(&step.action)) {
      dispatch(*action);
    } else if (const auto* swap = std::get_if<Swap>(&step.action)) {
      std::swap(meanings_[swap->first], meanings_[swap->second]);
    } else if (const auto* contents = std::get_if<Copy>(&step.action)) {
      copy(named[contents->from].resource, named[contents->to].resource);
    } else if (const auto* counter = std::get_if<CopyCounter>(&step.action)) {
      named[counter->from].buffer().copyCounterTo(named[counter->to].buffer(), counter->offset);
    } else if (const auto* clear = std::get_if<Clear>(&step.action)) {
      named[clear->resource].clear(clear->value);
    } else {
      named[std::get<GenerateMips>(step.action).resource].texture().generateMips();
    }
  });
}

void Runner::remember() {
  for (ResourceId id = 0; id < resources_.size(); ++id) {
    if (uses_[id] == Use::ReadThenWritten) remembered_.emplace_back(id, duplicate(device_, resources_[id].resource));
  }
}

void Runner::rewind() {
  std::iota(meanings_.begin(), meanings_.end(), 0);
  for (const auto& [id, original] : remembered_) copy(original, resources_[id].resource);
  for (ResourceId id = 0; id < resources_.size(); ++id) {
    if (const auto* buffer = std::get_if<Buffer>(&resources_[id].resource))
      buffer->setCounter(plan_.job().resources[id].counter);
  }
}

}  // namespace wavelane::job
