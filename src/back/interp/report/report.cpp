#include "back/interp/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "back/interp/report/allowances.h"
#include "back/interp/report/draft.h"
#include "support/diagnostics.h"
#include "wavelane/data.h"

namespace wavelane::interp {
namespace {

/// `resource` is the one at fault, or null.
Finding findingOf(const SourceMap& sources, const Draft& draft, Location location, uint64_t count,
                  const ResourceInfo* resource = nullptr) {
  Finding finding{describe(sources, draft.severity, location, draft.message), draft.kind, count};
  if (!draft.note.empty()) finding.text += describe(sources, Severity::Note, draft.related, draft.note).text;
  if (resource != nullptr) {
    finding.binding = VulkanBinding{*resource->vulkanSet, *resource->vulkanBinding};
    finding.text += fmt::format("note: '{}' is set {}, binding {}\n", resource->name, *resource->vulkanSet,
                                *resource->vulkanBinding);
  }
  if (!draft.fix.empty()) finding.text += describe(sources, Severity::Note, {}, draft.fix).text;
  return finding;
}

/// In a SPIR-V shader: the resource that an undefined value came from, or else the one that is accessed.
const ResourceInfo* resourceAtFault(const Program& program, const Incident& incident) {
  if (program.kernel.memoryModel == ir::MemoryModel::Direct3D) return nullptr;
  const ir::Inst* origin = incident.taint != 0 ? program.originOf(incident.taint).inst : nullptr;
  for (const ir::Inst* inst : {origin, incident.actor.site->inst}) {
    if (inst == nullptr || (!has(inst->op, ir::kResource) && inst->hint != ir::Hint::ResourceIndex)) continue;
    const ResourceInfo& resource = program.kernel.resource(*inst);
    return resource.vulkanSet && resource.vulkanBinding ? &resource : nullptr;
  }
  return nullptr;
}

/// Whether Vulkan's rules hold, and make an access out of bounds no fault. A read outside an image is one only if its
/// value is used.
bool isPermitted(const Program& program, const Incident& incident) {
  const std::optional<VulkanRules>& rules = program.check.vulkanRules;
  if (!rules || incident.problem != Problem::Outside) return false;
  const Site& site = *incident.actor.site;
  if (!isTexture(site.resource->kind)) return rules->robustBuffers;
  return rules->robustImages || !has(site.inst->op, ir::kWrites);
}

/// Whether another incident at the same place says more.
bool isOutdone(const Log& log, const Log::Key& key) {
  const auto hasAtPlace = [&](Problem problem) {
    const auto next = log.incidents.lower_bound({problem, key.place});
    return next != log.incidents.end() && next->first.problem == problem && next->first.place == key.place;
  };
  switch (key.problem) {
    case Problem::SameValue:
    case Problem::WriteBack:
    case Problem::Guard: return hasAtPlace(Problem::Race);
    case Problem::InnerWrite: return hasAtPlace(Problem::WildWrite);
    case Problem::Outside: return hasAtPlace(Problem::PastResourceArray);
    default: return false;
  }
}

std::vector<const Incident*> inOrder(const Log& log) {
  std::vector<const Incident*> incidents;
  for (const auto& [key, incident] : log.incidents) {
    // What takes an access outside every window has been reported: a bad address, or an index.
    if (key.problem == Problem::Outside && incident.actor.site->locator != nullptr) continue;
    if (!isOutdone(log, key)) incidents.push_back(&incident);
  }
  std::ranges::sort(incidents, {},
                    [](const Incident* incident) { return std::pair(incident->actor.group, incident->order); });
  return incidents;
}

bool isBetweenGroups(const Incident& incident) { return incident.race && incident.race->apart == ir::Scope::Device; }

/// Incidents that make one finding, and the one that it describes.
struct Fold {
  const Incident* example;
  Draft draft;
  uint64_t count = 0;
};

/// A pair of places is one finding, whichever came first and whichever members of a struct they share. Only the first
/// NaN is one at all.
std::vector<Fold> foldIncidents(const Program& program, const host::Dispatch& dispatch, const Log& log) {
  const SourceMap& sources = *program.kernel.sources;
  std::vector<Fold> folds;
  std::map<std::tuple<FindingKind, Severity, Location, Location>, size_t> known;
  for (const Incident* incident : inOrder(log)) {
    if (isPermitted(program, *incident)) continue;
    const Location place = incident->actor.site->inst->location;
    const Draft draft = draftIncident({program, dispatch, vocabularyAt(program.kernel, place)}, *incident);
    const bool allowed = isAllowed(sources, place, draft.kind) || isAllowed(sources, draft.related, draft.kind);
    if (allowed && draft.kind != FindingKind::Hang) continue;
    const bool nan = draft.kind == FindingKind::Nan;
    std::pair<Location, Location> places;
    if (!nan) places = std::minmax(place, draft.related);
    const auto [entry, added] =
        known.try_emplace({draft.kind, draft.severity, places.first, places.second}, folds.size());
    if (added) folds.push_back({incident, draft});
    Fold& fold = folds[entry->second];
    if (added || !nan) fold.count += incident->count;
    // A barrier would not cure these two places, so none must be advised.
    if (isBetweenGroups(*incident) && !isBetweenGroups(*fold.example)) fold = {incident, draft, fold.count};
  }
  return folds;
}

}  // namespace

Report writeReport(const Program& program, const host::Dispatch& dispatch, const Shadow& shadow, const Log& log) {
  const SourceMap& sources = *program.kernel.sources;
  Report report;
  const bool hasAddresses =
      std::ranges::count(program.kernel.entry.resources, ResourceKind::DeviceMemory, &ResourceInfo::kind) != 0;
  // Vulkan allows overlap, and addresses bring it, so there only a race through it is a finding.
  if (program.kernel.memoryModel == ir::MemoryModel::Direct3D && !hasAddresses) {
    for (const Overlap& views : shadow.touchedOverlaps())
      report.findings.push_back(findingOf(sources, draftAliasing(program.kernel, views), {}, 1));
  }
  for (const auto& [example, draft, count] : foldIncidents(program, dispatch, log)) {
    const ir::Inst* at =
        draft.kind == FindingKind::Nan ? program.originOf(example->taint).inst : example->actor.site->inst;
    report.findings.push_back(findingOf(sources, draft, at->location, count, resourceAtFault(program, *example)));
  }
  for (const auto* journal : {&log.prints, &log.assertions}) {
    std::vector<debug::Record> records;
    for (const auto& [group, record] : journal->entries) records.push_back(record);
    report.append(program.catalog.report(records, journal->complete));
  }
  // An application has many pipelines, of which most have nothing to show.
  const bool isAlone = !program.check.vulkanRules;
  const std::string& entryPoint = program.kernel.entry.name;
  for (size_t i = 0; i < program.check.watch.size() && log.watched.entries.empty() && isAlone; ++i) {
    report.printed += fmt::format("no thread of '{}' touches '{}'\n", entryPoint, program.check.watch[i]);
  }
  if (program.check.trace && log.traced.entries.empty() && isAlone)
    report.printed += fmt::format("the traced thread does nothing in '{}'\n", entryPoint);
  for (const auto* journal : {&log.watched, &log.traced}) {
    for (const auto& [group, line] : journal->entries) report.printed += line;
    if (!journal->complete) report.printed += fmt::format("(only the first {} are listed)\n", journal->entries.size());
  }
  return report;
}

}  // namespace wavelane::interp
