#include "front/spirv/translate/memory/memory_model.h"

#include <string>

namespace wavelane::spirv_reader {

ir::Scope MemoryModel::scope(Id id) {
  switch (const uint32_t number = objects_.number(id)) {
    case spv::ScopeInvocation: return ir::Scope::Thread;
    case spv::ScopeSubgroup: return ir::Scope::Wave;
    case spv::ScopeWorkgroup: return ir::Scope::Group;
    case spv::ScopeQueueFamily:  // A dispatch runs on one queue, so this holds all of its threads.
    case spv::ScopeDevice:
    case spv::ScopeCrossDevice: return ir::Scope::Device;
    default: c_.unsupported("Scope " + std::to_string(number));
  }
}

// Vulkan takes SequentiallyConsistent as AcquireRelease, and ignores the classes of memory that are not read here.
// Volatile asks nothing more of an atomic, as no device drops or merges one.
ir::Barrier MemoryModel::fence(ir::Scope scope, uint32_t semantics) {
  const auto has = [&](spv::MemorySemanticsMask mask) { return (semantics & mask) != 0; };
  const bool bothWays =
      has(spv::MemorySemanticsAcquireReleaseMask) || has(spv::MemorySemanticsSequentiallyConsistentMask);
  const ir::Barrier made{
      .memory = scope,
      .groupShared = has(spv::MemorySemanticsWorkgroupMemoryMask),
      .resources = has(spv::MemorySemanticsUniformMemoryMask) || has(spv::MemorySemanticsImageMemoryMask),
      .acquire = bothWays || has(spv::MemorySemanticsAcquireMask),
      .release = bothWays || has(spv::MemorySemanticsReleaseMask)};
  if (scope == ir::Scope::Thread || !made.isFence() || !(made.acquire || made.release)) return {};
  if (scope == ir::Scope::Device && made.resources) {
    fenceMakesAvailable_ |= has(spv::MemorySemanticsMakeAvailableMask);
    fenceMakesVisible_ |= has(spv::MemorySemanticsMakeVisibleMask);
  }
  return made;
}

void MemoryModel::noteDecorations(Object& pointer, Id id, uint32_t member) {
  const bool isVolatile = c_.annotations.has(id, spv::DecorationVolatile, member);
  pointer.isVolatile |= isVolatile;
  if (isVolatile || c_.annotations.has(id, spv::DecorationCoherent, member))
    note(pointer, {.coherentFor = ir::Scope::Device});
}

void MemoryModel::note(const Object& target, const Sharing& sharing) {
  if (c_.isInWorkgroup(target.place) || (!target.place.inBuffer() && target.image.slot == nullptr)) return;
  const uint32_t resource = target.place.inBuffer() ? target.place.object : target.image.resource;
  c_.kernel.entry.resources[resource].coherent |= sharing.isVolatile || sharing.coherentFor == ir::Scope::Device;
  if (sharing.nonPrivate) nonPrivate_.insert(resource);
}

void MemoryModel::beforeRead(const Object& source, const Sharing& sharing) {
  note(source, sharing);
  // The IR has no volatile variables, but it never reuses a load from before a fence.
  if (c_.isInWorkgroup(source.place) && (sharing.isVolatile || source.isVolatile))
    c_.b.barrier({.memory = ir::Scope::Group, .groupShared = true, .release = false});
}

// In Vulkan's model, fences may do for all non-private accesses what a coherent access does for itself.
void MemoryModel::finish() {
  if (!fenceMakesAvailable_ || !fenceMakesVisible_) return;
  for (const uint32_t resource : nonPrivate_) c_.kernel.entry.resources[resource].coherent = true;
}

}  // namespace wavelane::spirv_reader
