#include "front/hlsl/lower/placements.h"

#include <algorithm>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "wavelane/data.h"

namespace wavelane::hlsl {
namespace {

class PlacementChecker {
 public:
  explicit PlacementChecker(const Program& program) : dialect_(program.dialect) {
    for (const ConstantBuffer& buffer : program.buffers) buffers_.emplace(buffer.name, buffer.location);
    for (const Variable* uniform : program.uniforms) uniforms_.emplace(uniform->name->text, uniform);
  }

  void checkMembers(const ResourceInfo& buffer) const {
    // DXC lets the `register(c)` of loose globals overlap, except in SPIR-V.
    const bool isLoose = buffer.name == "$Globals";
    if (isLoose ? !dialect_.fxc && !dialect_.spirvMinorVersion : !buffers_.contains(buffer.name)) return;
    std::vector<const Member*> placed;
    const Member* unplaced = nullptr;
    for (const Member& member : buffer.element.members) {
      const auto uniform = uniforms_.find(member.name);
      if (uniform == uniforms_.end() || member.type.size == 0) continue;
      if (uniform->second->placement.offset) {
        placed.push_back(&member);
      } else if (uniform->second->placement.slots.empty()) {
        unplaced = &member;
      }
    }
    if (dialect_.fxc && !isLoose && unplaced != nullptr && !placed.empty()) {
      fail(diag::InvalidLayout, locationOf(unplaced->name),
           "'{}' needs a packoffset, as FXC wants one on every member or on none", unplaced->name);
    }
    std::ranges::sort(placed, {}, [](const Member* member) { return std::pair(member->offset, member); });
    for (size_t i = 1; i < placed.size(); ++i) {
      if (placed[i]->offset >= placed[i - 1]->offset + placed[i - 1]->type.size) continue;
      failOverlap(placed[i]->name, placed[i - 1]->name, fmt::format("byte {} of {}", placed[i]->offset, buffer.name));
    }
  }

  /// A register of another class would be passed over, and the resource would get a number that nobody expects.
  void checkClass(const ResourceInfo& resource) const {
    const auto uniform = uniforms_.find(resource.name);
    if (resource.hasRegister || uniform == uniforms_.end() || resource.kind == ResourceKind::Sampler) return;
    const Type& type = uniform->second->type->innermost();
    if (!type.isObject(kRecords | kRaw | kTexels) || type.isObject(kCombined)) return;
    for (const auto& [letter, slot] : uniform->second->placement.slots) {
      if (letter == 's' && !resource.writable) continue;
      fail(diag::InvalidRegister, uniform->second->location,
           "'{}' is a {}, which takes a register such as {}{}, not {}{}", resource.name, type.object->name,
           registerClassOf(resource), slot, letter, slot);
    }
  }

  /// Vulkan lets resources share a binding, so this is for a shader that is known to be for Direct3D.
  void checkRegisters(std::vector<const ResourceInfo*> resources) const {
    if (dialect_.rule == Dialect::Rule::Either || dialect_.spirvMinorVersion) return;
    std::erase_if(resources, [](const ResourceInfo* r) { return !r->hasRegister || r->vulkanBinding; });
    const auto range = [](const ResourceInfo* r) { return std::pair(registerClassOf(*r), r->space); };
    std::ranges::sort(resources, {}, [&](const ResourceInfo* r) { return std::tuple(range(r), r->slot, r); });
    for (size_t i = 1; i < resources.size(); ++i) {
      const ResourceInfo* before = resources[i - 1];
      const ResourceInfo* after = resources[i];
      // Bindless code gives several unbounded arrays one range.
      if (range(before) != range(after) || before->arraySize == ResourceInfo::kUnbounded) continue;
      if (after->slot >= uint64_t{before->slot} + std::max(before->arraySize, 1U)) continue;
      failOverlap(after->name, before->name, fmt::format("register {}{}", registerClassOf(*after), after->slot));
    }
  }

 private:
  /// Of the declaration, which for a resource in a struct is that of the struct.
  Location locationOf(std::string_view name) const {
    if (const auto uniform = uniforms_.find(name.substr(0, name.find('.'))); uniform != uniforms_.end())
      return uniform->second->location;
    const auto buffer = buffers_.find(name);
    return buffer != buffers_.end() ? buffer->second : Location();
  }

  [[noreturn]] void failOverlap(const std::string& name, const std::string& other, const std::string& where) const {
    throw Failure{diag::InvalidRegister,
                  locationOf(name),
                  fmt::format("'{}' overlaps '{}' at {}", name, other, where),
                  Failure::Reported::Always,
                  {{locationOf(other), fmt::format("'{}' is declared here", other)}}};
  }

  const Dialect& dialect_;
  std::unordered_map<std::string_view, const Variable*> uniforms_;
  std::unordered_map<std::string_view, Location> buffers_;
};

}  // namespace

void checkPlacements(const Program& program, const std::vector<ResourceInfo>& resources) {
  const PlacementChecker checker(program);
  std::vector<const ResourceInfo*> used;
  for (const ResourceInfo& resource : resources) {
    if (!resource.used) continue;
    used.push_back(&resource);
    if (resource.kind == ResourceKind::ConstantBuffer) checker.checkMembers(resource);
    checker.checkClass(resource);
  }
  checker.checkRegisters(std::move(used));
}

}  // namespace wavelane::hlsl
