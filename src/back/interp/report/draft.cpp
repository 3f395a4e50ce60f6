#include "back/interp/report/draft.h"

#include <fmt/core.h>

#include <algorithm>

#include "back/interp/machine/waits.h"
#include "back/interp/report/naming.h"
#include "wavelane/data.h"

namespace wavelane::interp {
namespace {

using ir::Inst;
using ir::Op;
using Cause = Origin::Cause;

constexpr size_t kMaxListedRanges = 8;
constexpr std::string_view kFillFirst = "a GPU's new memory holds anything: fill it or upload to it first";

constexpr Vocabulary kHlsl{.groupSharedBarrier = "GroupMemoryBarrierWithGroupSync()",
                           .bufferBarrier = "DeviceMemoryBarrierWithGroupSync()",
                           .textureBarrier = "DeviceMemoryBarrierWithGroupSync()",
                           .bufferFence = "DeviceMemoryBarrier()",
                           .textureFence = "DeviceMemoryBarrier()",
                           .coherent = "globallycoherent",
                           .atomicFunction = "an Interlocked function",
                           .waveSize = "WaveGetLaneCount()",
                           .nonUniform = "NonUniformResourceIndex"};
constexpr Vocabulary kGlsl{.groupSharedBarrier = "barrier()",
                           .bufferBarrier = "memoryBarrierBuffer() and then barrier()",
                           .textureBarrier = "memoryBarrierImage() and then barrier()",
                           .bufferFence = "memoryBarrierBuffer()",
                           .textureFence = "memoryBarrierImage()",
                           .coherent = "coherent",
                           .atomicFunction = "an atomic function",
                           .waveSize = "gl_SubgroupSize",
                           .nonUniform = "nonuniformEXT",
                           .threadIndex = "gl_LocalInvocationIndex"};
constexpr Vocabulary kZeta{
    .groupSharedBarrier = "barrier()", .bufferBarrier = "barrier()", .atomicFunction = "an atomic function"};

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
                     index ? fmt::format("index {}", *index) : "an index", test.b()->bits);
}

std::string describeSize(ResourceKind kind, Size3 size) {
  const auto [width, height, depth] = size;
  switch (kind) {
    case ResourceKind::ConstantBuffer:
    case ResourceKind::RawBuffer: return fmt::format("{} bytes", width);
    case ResourceKind::StructuredBuffer:
    case ResourceKind::TypedBuffer:
    case ResourceKind::Texture1D: return fmt::format("{} elements", width);
    case ResourceKind::Texture2D: return fmt::format("{}x{} texels", width, height);
    default: return fmt::format("{}x{}x{} texels", width, height, depth);
  }
}

class Writer : Phrases {
 public:
  explicit Writer(const Phrases& phrases) : Phrases(phrases), kernel_(program.kernel) {}

  Draft draft(const Incident& incident) const {
    switch (incident.problem) {
      case Problem::Race:
      case Problem::SameValue:
      case Problem::WriteBack:
      case Problem::Guard: return draftRace(*this, incident);
      case Problem::Outside: return outside(incident);
      case Problem::WildWrite: return wildWrite(incident);
      case Problem::InnerWrite: return innerWrite(incident);
      case Problem::DivergentBarrier: return divergentBarrier(incident);
      case Problem::Counter: return counter(incident);
      case Problem::Hang: return hang(incident);
      case Problem::PastResourceArray: return pastResourceArray(incident);
      case Problem::NonUniformIndex: return nonUniformIndex(incident);
      case Problem::BadAddress: return badAddress(incident);
      case Problem::CopiedUnwritten: return copiedUnwritten(incident);
      case Problem::UpdatedUnwritten: return updatedUnwritten(incident);
      case Problem::MissingBarrier: return missingBarrier(incident);
      case Problem::TaintedValue:
      case Problem::TaintedAddress:
      case Problem::TaintedBranch: break;
    }
    return tainted(incident);
  }

 private:
  Draft outside(const Incident& incident) const {
    const Inst& inst = *incident.actor.site->inst;
    const std::string size = describeSize(kernel_.resource(inst).kind, incident.size);
    if (program.check.vulkanRules && isTexture(kernel_.resource(inst).kind)) {
      return {FindingKind::OutOfBounds, Severity::Warning,
              fmt::format("{}, outside its {}; Vulkan drops the write", action(incident), size),
              "check the coordinates before the write, or enable robustImageAccess"};
    }
    if (program.check.vulkanRules) {
      return {FindingKind::OutOfBounds, Severity::Error,
              fmt::format("{}, outside its {}; on a GPU this may {}", action(incident), size,
                          has(inst.op, ir::kWrites) ? "damage other data" : "give anything, or crash the device"),
              "check or correct the index before the access, or enable robustBufferAccess"};
    }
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

  /// What a thread does with a value that must not be used.
  std::string describeUse(const Incident& incident) const {
    const std::string thread = who(incident.actor);
    if (incident.problem == Problem::TaintedValue || incident.problem == Problem::CopiedUnwritten)
      return fmt::format("{} writes to '{}'", thread, element(incident));
    if (incident.problem == Problem::TaintedBranch) return thread + " branches on";
    return fmt::format("{} indexes '{}' with", thread, nameObject(kernel_, *incident.actor.site->inst));
  }

  Draft tainted(const Incident& incident) const {
    const std::string use = describeUse(incident);
    const Origin& origin = program.originOf(incident.taint);
    const std::optional<int32_t> index = elementOf(incident.taint);
    switch (origin.cause) {
      case Cause::Unset: return unset(use, kernel_.variables[origin.variable], index);
      case Cause::InactiveLane: return inactiveLane(use, *origin.inst, index.value_or(0));
      case Cause::LanePastWave: return lanePastWave(use, *origin.inst, index);
      case Cause::Nan: return firstNan(use, *origin.inst, incident.actor.site->inst->location);
      case Cause::ZeroDivisor: return zeroDivisor(use, *origin.inst);
      case Cause::Unwritten: return unwritten(use + " a value from", *origin.inst);
      default: return fromOutside(use, origin, index);
    }
  }

  Draft unset(const std::string& use, const ir::Variable& variable, std::optional<int32_t> index) const {
    return {FindingKind::Uninitialized,
            Severity::Error,
            fmt::format("{} a value from '{}', which was never set", use, nameKnownElement(variable, index)),
            variable.space == ir::Space::GroupShared
                ? fmt::format("groupshared memory starts undefined: write the element, then call {}",
                              words.groupSharedBarrier)
                : "give the variable a value on every path",
            variable.location,
            fmt::format("'{}' is declared here", nameObject(variable))};
  }

  Draft unwritten(const std::string& use, const Inst& source) const {
    return {FindingKind::UnwrittenMemory,
            Severity::Error,
            fmt::format("{} a part of '{}' that was never written", use, nameObject(kernel_, source)),
            std::string(kFillFirst),
            source.location,
            "it is read here"};
  }

  Draft copiedUnwritten(const Incident& incident) const {
    Draft draft = unwritten(describeUse(incident) + " a copy of", *program.originOf(incident.taint).inst);
    draft.severity = Severity::Warning;
    draft.fix = "that does no harm if nothing uses the copy, which also counts as never written";
    return draft;
  }

  Draft updatedUnwritten(const Incident& incident) const {
    return {FindingKind::UnwrittenMemory, Severity::Error, action(incident) + ", which was never written",
            std::string(kFillFirst)};
  }

  Draft missingBarrier(const Incident& incident) const {
    return {FindingKind::MissingBarrier, Severity::Error,
            fmt::format("missing barrier: {}, which {}", action(incident), incident.hazard.earlier),
            incident.hazard.fix};
  }

  static Draft zeroDivisor(const std::string& use, const Inst& source) {
    return {FindingKind::Uninitialized,
            Severity::Error,
            use + " a value from an integer division by zero, which Vulkan leaves undefined",
            "check the divisor first",
            source.location,
            "the division is here"};
  }

  static Draft inactiveLane(const std::string& use, const Inst& source, int32_t lane) {
    return {FindingKind::Uninitialized,
            Severity::Error,
            fmt::format("{} a value from lane {} of its wave, which was not active", use, lane),
            "read only lanes that run the same instruction",
            source.location,
            "the lane is read here"};
  }

  Draft lanePastWave(const std::string& use, const Inst& source, std::optional<int32_t> lane) const {
    return {FindingKind::Uninitialized,
            Severity::Error,
            fmt::format("{} a value from {}, which is outside its wave of {}", use,
                        lane ? fmt::format("lane {}", *lane) : "a lane", program.waveSize),
            fmt::format("read only lanes below {}", words.waveSize),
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
      value = fmt::format("from an atomic outside '{}', which {} leaves undefined", nameObject(kernel_, source),
                          program.check.vulkanRules ? "Vulkan" : "Direct3D");
    } else if (source.op == Op::TexelLoad) {
      value =
          fmt::format("from outside '{}', which is undefined without robustImageAccess", nameObject(kernel_, source));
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
    const auto [x, y, z] = host::groupAt(dispatch, incident.actor.group);
    return {
        FindingKind::DivergentBarrier, Severity::Error,
        fmt::format("only {} of the {} threads of group ({}, {}, {}) reach this barrier; missing, by {}: {}",
                    incident.arrived.count, program.threads, x, y, z, words.threadIndex,
                    listMissing(incident.arrived, program.threads)),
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
    Draft draft{FindingKind::Hang, Severity::Error,
                fmt::format("{} is still in this loop after its group has taken {} steps", who(incident.actor),
                            program.check.stepLimit),
                "if the loop is only long, raise the step limit"};
    const Inst* polled = incident.actor.site->loop->polled;
    if (polled == nullptr) return draft;
    const std::string flag = nameObject(kernel_, *polled);
    draft.message += fmt::format(", waiting on '{}'", flag);
    if (incident.waitedForHost)
      draft.message += fmt::format(", which the host has not set in {} seconds", kPatienceWithHost.count());
    draft.fix.insert(0,
                     "a loop may wait for an earlier group or another wave, never for a later group or its own wave; ");
    draft.related = polled->location;
    draft.note = fmt::format("'{}' is read here", flag);
    return draft;
  }

  Draft pastResourceArray(const Incident& incident) const {
    return {FindingKind::OutOfBounds, Severity::Error,
            fmt::format("{} uses '{}[{}]', outside its {} resources; on a GPU this may crash the device",
                        who(incident.actor), nameObject(kernel_, *incident.actor.site->inst),
                        static_cast<int32_t>(incident.address[1]), incident.size[0]),
            "check or correct the index before the access"};
  }

  static std::string whyBad(const Incident& incident) {
    if (!incident.nearestBuffer) return "which is in no buffer";
    const auto [start, bytes, freed] = *incident.nearestBuffer;
    if (freed) return fmt::format("but the buffer at {:#x} has been freed", start);
    const Inst& inst = *incident.actor.site->inst;
    const auto offset = static_cast<int64_t>(deviceAddressOf(incident.address) - start);
    if (offset >= 0 && static_cast<uint64_t>(offset) + accessBytes(inst) <= bytes)
      return fmt::format("which is not a multiple of {}", accessAlignment(inst));
    return fmt::format("{} bytes at byte {} of the buffer at {:#x}, outside its {} bytes", accessBytes(inst), offset,
                       start, bytes);
  }

  Draft badAddress(const Incident& incident) const {
    return {FindingKind::OutOfBounds, Severity::Error,
            fmt::format("{}, {}; on a GPU this may crash the device", action(incident), whyBad(incident)),
            "check or correct the address before the access: robustness does not cover addresses"};
  }

  Draft nonUniformIndex(const Incident& incident) const {
    const auto [otherThread, otherIndex, unused] = incident.size;
    const std::string array = nameObject(kernel_, *incident.actor.site->inst);
    const std::string_view mark = words.nonUniform;
    return {FindingKind::NonUniformIndex, Severity::Error,
            fmt::format("{0} uses '{1}[{2}]' while {3} uses '{1}[{4}]' in the same wave, and the index lacks {5}",
                        who(incident.actor), array, incident.address[1],
                        who({.group = incident.actor.group, .thread = otherThread}), otherIndex, mark),
            fmt::format("write {}[{}(index)]; without it, some GPUs give the whole wave one resource", array, mark)};
  }

  const ir::Kernel& kernel_;
};

}  // namespace

const Vocabulary& vocabularyAt(const ir::Kernel& kernel, Location location) {
  if (kernel.memoryModel != ir::MemoryModel::Direct3D) return kGlsl;
  const SourceFile* file = kernel.sources->position(location).file;
  return file != nullptr && file->name.ends_with(".zeta") ? kZeta : kHlsl;
}

std::string Phrases::who(const Actor& actor) const {
  return debug::nameThread(program.kernel.entry.groupSize, host::groupAt(dispatch, actor.group), actor.thread);
}

std::string Phrases::element(const Incident& incident) const {
  return nameElement(program.kernel, *incident.actor.site->inst, incident.address);
}

std::string Phrases::action(const Incident& incident) const {
  return fmt::format("{} {} '{}'", who(incident.actor), verb(*incident.actor.site), element(incident));
}

const char* Phrases::verb(const Site& site) {
  if (has(site.inst->op, ir::kAtomic)) return site.access.writes ? "atomically updates" : "atomically reads";
  return has(site.inst->op, ir::kWrites) ? "writes" : "reads";
}

Draft draftIncident(const Phrases& phrases, const Incident& incident) { return Writer(phrases).draft(incident); }

Draft draftAliasing(const ir::Kernel& kernel, const Overlap& views) {
  const auto name = [&](const ShadowView* view) {
    const ResourceInfo& resource = kernel.entry.resources[view->resource];
    return resource.arraySize != 0 ? fmt::format("{}[{}]", resource.name, view->index) : resource.name;
  };
  return {FindingKind::Aliasing, Severity::Error,
          fmt::format("the writable views '{}' and '{}' overlap, so an access to one may miss a write to the other",
                      name(views.first), name(views.second)),
          "bind separate resources or ranges, or reach the memory through one variable"};
}

}  // namespace wavelane::interp
