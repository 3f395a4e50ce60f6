#include "back/interp/report.h"

#include <fmt/core.h>

#include <algorithm>

#include "back/interp/allowances.h"
#include "back/interp/naming.h"
#include "support/diagnostics.h"

namespace wavelane::interp {
namespace {

using ir::Inst;
using ir::Op;
using Cause = Origin::Cause;

constexpr size_t kMaxListedRanges = 8;

struct Draft {
  FindingKind kind;
  Severity severity;
  std::string message;
  std::string fix;
  /// The other place that is involved, if any.
  Location related;
  std::string note;
};

const char* verbOf(const Inst& inst) {
  return has(inst.op, ir::kAtomic) ? "atomically updates" : has(inst.op, ir::kWrites) ? "writes" : "reads";
}

std::string listMissing(const Mask& arrived, uint32_t threads) {
  std::string list;
  size_t ranges = 0;
  for (uint32_t first = 0; first < threads; ++first) {
    if (arrived.has(first)) continue;
    if (++ranges > kMaxListedRanges) return list + ", ...";
    const uint32_t last = std::min(arrived.next(first), threads) - 1;
    list += fmt::format("{}{}", list.empty() ? "" : ", ", first);
    if (last != first) list += fmt::format("-{}", last);
    first = last;
  }
  return list;
}

std::string nameKnownElement(const ir::Variable& variable, std::optional<int32_t> element) {
  return element ? nameElement(variable, *element) : nameObject(variable);
}

/// `test` compares the index with its count.
std::string describeInnerIndex(const Inst& test, std::optional<int32_t> index) {
  return fmt::format("{}, outside a vector, matrix or array of {}",
                     index ? fmt::format("index {}", *index) : "an index", test.operands[1]->bits);
}

class Writer {
 public:
  Writer(const Program& program, Size3 groups) : program_(program), kernel_(program.kernel), groups_(groups) {}

  Draft draft(const Incident& incident) const {
    switch (incident.problem) {
      case Problem::Race:
      case Problem::SameValue: return race(incident);
      case Problem::Outside: return outside(incident);
      case Problem::WildWrite: return wildWrite(incident);
      case Problem::InnerWrite: return innerWrite(incident);
      case Problem::DivergentBarrier: return divergentBarrier(incident);
      case Problem::Counter: return counter(incident);
      case Problem::Hang: return hang(incident);
      default: return tainted(incident);
    }
  }

  Finding finding(const Draft& draft, Location location, uint64_t count) const {
    Finding found{describe(*kernel_.sources, draft.severity, location, draft.message), draft.kind, count};
    if (!draft.note.empty()) found.text += describe(*kernel_.sources, Severity::Note, draft.related, draft.note).text;
    if (!draft.fix.empty()) found.text += describe(*kernel_.sources, Severity::Note, {}, draft.fix).text;
    return found;
  }

  Draft aliasing(const ShadowView& a, const ShadowView& b) const {
    const auto name = [&](const ShadowView& view) {
      const ResourceInfo& resource = kernel_.entry.resources[view.resource];
      return resource.arraySize != 0 ? fmt::format("{}[{}]", resource.name, view.index) : resource.name;
    };
    return {FindingKind::Aliasing, Severity::Error,
            fmt::format("the writable views '{}' and '{}' overlap, so an access to one may miss a write to the other",
                        name(a), name(b)),
            "bind separate resources or ranges, or reach the memory through one variable"};
  }

 private:
  std::string who(const Actor& actor) const {
    return debug::nameThread(kernel_.entry.groupSize, debug::splitIndex(actor.group, groups_), actor.thread);
  }
  std::string element(const Incident& incident) const {
    return nameElement(kernel_, *incident.actor.site->inst, incident.address);
  }
  std::string action(const Incident& incident) const {
    return fmt::format("{} {} '{}'", who(incident.actor), verbOf(*incident.actor.site->inst), element(incident));
  }

  std::string raceFix(const Incident& incident) const {
    const Inst& inst = *incident.actor.site->inst;
    const bool bothWrite =
        incident.other && has(inst.op, ir::kWrites) && has(incident.other->site->inst->op, ir::kWrites);
    if (incident.problem == Problem::SameValue)
      return "let one thread write it, or mark the line with `// wavelane: allow(race)`";
    if (bothWrite && incident.other->site->inst->location == inst.location)
      return "give each thread its own element, or use an Interlocked function";
    if (has(inst.op, ir::kVariable)) return "call GroupMemoryBarrierWithGroupSync() between the two accesses";
    if (incident.conflict == Conflict::WithinGroup) {
      return "call DeviceMemoryBarrierWithGroupSync() between the two accesses; GroupMemoryBarrierWithGroupSync() "
             "orders only groupshared memory";
    }
    if (!program_.sharing.anyHandOff)
      return "no barrier orders different groups: use a second resource, a second dispatch, or an Interlocked function";
    return fmt::format(
        "to hand data to another group, {}call DeviceMemoryBarrier() after writing it and before setting the flag; if "
        "another thread sets the flag, call DeviceMemoryBarrierWithGroupSync()",
        kernel_.resource(inst).coherent
            ? ""
            : fmt::format("declare '{}' globallycoherent, and ", nameObject(kernel_, inst)));
  }

  Draft race(const Incident& incident) const {
    const bool same = incident.problem == Problem::SameValue;
    const std::string other = incident.other ? who(*incident.other) : "another thread";
    const char* verb = incident.other ? verbOf(*incident.other->site->inst) : "accesses";
    Draft draft{FindingKind::Race, same ? Severity::Warning : Severity::Error,
                same ? fmt::format("{}, and {} writes the same value there", action(incident), other)
                     : fmt::format("race: {} while {} {} it", action(incident), other, verb),
                raceFix(incident)};
    if (incident.other) {
      draft.related = incident.other->site->inst->location;
      draft.note = fmt::format("{} {} it here", other, verb);
    }
    return draft;
  }

  Draft outside(const Incident& incident) const {
    const Inst& inst = *incident.actor.site->inst;
    const ResourceKind kind = kernel_.resource(inst).kind;
    const auto [width, height, depth] = incident.size;
    const std::string size = kind == ResourceKind::ConstantBuffer || kind == ResourceKind::RawBuffer
                                 ? fmt::format("{} bytes", width)
                             : kind <= ResourceKind::Texture1D ? fmt::format("{} elements", width)
                             : kind == ResourceKind::Texture2D ? fmt::format("{}x{} texels", width, height)
                                                               : fmt::format("{}x{}x{} texels", width, height, depth);
    return {FindingKind::OutOfBounds, Severity::Note,
            fmt::format("{}, outside its {}; Direct3D {}", action(incident), size,
                        has(inst.op, ir::kWrites) ? "drops the write" : "gives zero")};
  }

  /// Why an access to a variable, or to this byte offset, is undefined.
  std::string whyUndefined(const Inst& inst, std::optional<int64_t> offset) const {
    if (has(inst.op, ir::kVariable))
      return fmt::format("outside its {} elements", kernel_.variables[inst.object].count());
    const ResourceInfo& resource = kernel_.resource(inst);
    const std::string at = offset ? fmt::format("at byte {}, ", *offset) : "";
    if (resource.kind == ResourceKind::StructuredBuffer)
      return fmt::format("{}past the element's {} bytes", at, resource.element.size);
    return fmt::format("{}an address that is not a multiple of {}", offset ? at : "at ", accessAlignment(inst));
  }

  Draft wildWrite(const Incident& incident) const {
    const Inst& inst = *incident.actor.site->inst;
    Draft draft{FindingKind::OutOfBounds, Severity::Error,
                fmt::format("{}, {}; on a GPU this may damage other data", action(incident),
                            whyUndefined(inst, incident.address[2])),
                "check or correct the index before the write"};
    if (has(inst.op, ir::kVariable)) {
      draft.related = kernel_.variables[inst.object].location;
      draft.note = fmt::format("'{}' is declared here", nameObject(kernel_, inst));
    }
    return draft;
  }

  Draft innerWrite(const Incident& incident) const {
    return {FindingKind::OutOfBounds, Severity::Error,
            fmt::format("{} writes at {}; on a GPU this may damage other data", who(incident.actor),
                        describeInnerIndex(*incident.actor.site->inst, static_cast<int32_t>(incident.address[0]))),
            "check or correct the index before the write"};
  }

  Draft tainted(const Incident& incident) const {
    const std::string use =
        fmt::format("{} {}", who(incident.actor),
                    incident.problem == Problem::TaintedValue ? fmt::format("writes to '{}'", element(incident))
                    : incident.problem == Problem::TaintedBranch
                        ? "branches on"
                        : fmt::format("indexes '{}' with", nameObject(kernel_, *incident.actor.site->inst)));
    const Origin& origin = program_.originOf(incident.taint);
    const std::optional<int32_t> index = elementOf(incident.taint);
    switch (origin.cause) {
      case Cause::Unset: return unset(use, kernel_.variables[origin.variable], index);
      case Cause::InactiveLane: return inactiveLane(use, *origin.inst, index.value_or(0));
      case Cause::Nan: return firstNan(use, *origin.inst, incident.actor.site->inst->location);
      default: return fromOutside(use, origin, index);
    }
  }

  static Draft unset(const std::string& use, const ir::Variable& variable, std::optional<int32_t> index) {
    return {FindingKind::Uninitialized,
            Severity::Error,
            fmt::format("{} a value from '{}', which was never set", use, nameKnownElement(variable, index)),
            variable.space == ir::Space::GroupShared
                ? "groupshared memory starts undefined: write the element, then call GroupMemoryBarrierWithGroupSync()"
                : "give the variable a value on every path",
            variable.location,
            fmt::format("'{}' is declared here", nameObject(variable))};
  }

  static Draft inactiveLane(const std::string& use, const Inst& source, int32_t lane) {
    return {FindingKind::Uninitialized,
            Severity::Error,
            fmt::format("{} a value from lane {} of its wave, which was not active", use, lane),
            "read only lanes that run the same instruction",
            source.location,
            "the lane is read here"};
  }

  Draft firstNan(const std::string& use, const Inst& source, Location used) const {
    const std::string how =
        has(source.op, ir::kReads) ? fmt::format("is read from '{}'", nameObject(kernel_, source)) : "arises";
    return {FindingKind::Nan,
            Severity::Warning,
            fmt::format("the first NaN {} here", how),
            "",
            used,
            fmt::format("{} a value that comes from it", use)};
  }

  Draft fromOutside(const std::string& use, const Origin& origin, std::optional<int32_t> index) const {
    const Inst& source = *origin.inst;
    std::string value;
    if (origin.cause == Cause::InnerIndex) {
      value = "read at " + describeInnerIndex(source, index);
    } else if (has(source.op, ir::kAtomic)) {
      value = fmt::format("from an atomic outside '{}', which Direct3D leaves undefined", nameObject(kernel_, source));
    } else {
      const std::string name = has(source.op, ir::kVariable) ? nameKnownElement(kernel_.variables[source.object], index)
                                                             : nameObject(kernel_, source);
      value = fmt::format("from '{}', read {}", name, whyUndefined(source, index));
    }
    return {FindingKind::OutOfBounds,
            Severity::Error,
            fmt::format("{} a value {}", use, value),
            "check or correct the index before the read",
            source.location,
            "it is read here"};
  }

  Draft divergentBarrier(const Incident& incident) const {
    const auto [x, y, z] = debug::splitIndex(incident.actor.group, groups_);
    return {
        FindingKind::DivergentBarrier, Severity::Error,
        fmt::format("only {} of the {} threads of group ({}, {}, {}) reach this barrier; missing, by SV_GroupIndex: {}",
                    incident.arrived.count, program_.threads, x, y, z, listMissing(incident.arrived, program_.threads)),
        "let every thread reach the barrier: put the work under the condition, and return only after the last barrier"};
  }

  Draft counter(const Incident& incident) const {
    const Inst& inst = *incident.actor.site->inst;
    const auto [size, value, unused] = incident.size;
    const bool under = inst.op == Op::Decrement && value == 0;
    return {FindingKind::Counter, Severity::Error,
            fmt::format("the counter of '{}' {}: it is {} when {} {} it, and the buffer has {} elements",
                        nameObject(kernel_, inst), under ? "underflows" : "overflows", value, who(incident.actor),
                        inst.op == Op::Increment ? "raises" : "lowers", size),
            under ? "consume no more elements than the counter holds"
                  : "make the buffer larger, or reset its counter before the dispatch"};
  }

  Draft hang(const Incident& incident) const {
    return {FindingKind::Hang, Severity::Error,
            fmt::format("{} is still in this loop after its group has taken {} steps", who(incident.actor),
                        program_.check.stepLimit),
            "a loop may wait for an earlier group or another wave, never for a later group or its own wave; if it is "
            "only long, raise the step limit"};
  }

  const Program& program_;
  const ir::Kernel& kernel_;
  Size3 groups_;
};

/// Whether another incident at the same place says more.
bool isOutdone(const Log& log, const Log::Key& key) {
  const auto& [problem, place, subject] = key;
  if (problem == Problem::SameValue) return log.incidents.contains({Problem::Race, place, subject});
  return problem == Problem::InnerWrite && log.incidents.lower_bound({Problem::WildWrite, place, 0}) !=
                                               log.incidents.upper_bound({Problem::WildWrite, place, UINT32_MAX});
}

std::vector<const Incident*> inOrder(const Log& log) {
  std::vector<const Incident*> incidents;
  for (const auto& [key, incident] : log.incidents) {
    if (!isOutdone(log, key)) incidents.push_back(&incident);
  }
  std::ranges::sort(incidents, {},
                    [](const Incident* incident) { return std::pair(incident->actor.group, incident->order); });
  return incidents;
}

void addIncidents(Report& report, const Program& program, const Writer& writer, const Log& log) {
  // A pair of places is one finding, whichever came first and whichever members of a struct they share.
  std::map<std::tuple<FindingKind, Severity, Location, Location>, size_t> known;
  for (const Incident* incident : inOrder(log)) {
    const Draft draft = writer.draft(*incident);
    const Location place = incident->actor.site->inst->location;
    const auto isAllowedAt = [&](Location location) {
      return isAllowed(*program.kernel.sources, location, draft.kind);
    };
    if (draft.kind != FindingKind::Hang && (isAllowedAt(place) || isAllowedAt(draft.related))) continue;
    const bool nan = draft.kind == FindingKind::Nan;
    const auto [first, second] =
        nan ? std::pair<Location, Location>() : std::pair<Location, Location>(std::minmax(place, draft.related));
    const auto [entry, added] = known.try_emplace({draft.kind, draft.severity, first, second}, report.findings.size());
    if (added) {
      report.findings.push_back(
          writer.finding(draft, nan ? program.originOf(incident->taint).inst->location : place, incident->count));
    } else if (!nan) {
      report.findings[entry->second].count += incident->count;
    }
  }
}

}  // namespace

Report writeReport(const Program& program, Size3 groups, const Shadow& shadow, const Log& log) {
  const Writer writer(program, groups);
  Report report;
  for (const auto& [first, second] : shadow.touchedOverlaps())
    report.findings.push_back(writer.finding(writer.aliasing(*first, *second), {}, 1));
  addIncidents(report, program, writer, log);
  for (const auto* journal : {&log.prints, &log.assertions}) {
    std::vector<debug::Record> records;
    for (const auto& [group, record] : journal->entries) records.push_back(record);
    report.append(program.catalog.report(records, journal->complete));
  }
  const std::string& entryPoint = program.kernel.entry.name;
  for (size_t i = 0; i < program.check.watch.size() && log.watched.entries.empty(); ++i) {
    report.printed += fmt::format("no thread of '{}' touches '{}'\n", entryPoint, program.check.watch[i]);
  }
  if (program.check.trace && log.traced.entries.empty())
    report.printed += fmt::format("the traced thread does nothing in '{}'\n", entryPoint);
  for (const auto* journal : {&log.watched, &log.traced}) {
    for (const auto& [group, line] : journal->entries) report.printed += line;
    if (!journal->complete) report.printed += fmt::format("(only the first {} are listed)\n", journal->entries.size());
  }
  return report;
}

}  // namespace wavelane::interp
