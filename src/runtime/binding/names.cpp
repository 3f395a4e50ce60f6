// What the names of resources and constants lead to.
#include <algorithm>
#include <charconv>

#include "runtime/state.h"
#include "support/diagnostics.h"

namespace wavelane {
namespace {

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool takeNumber(std::string_view& text, uint32_t& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

bool takeIndex(std::string_view& text, uint32_t& index) {
  return take(text, "[") && takeNumber(text, index) && take(text, "]");
}

/// Takes a name that the text has whole: at its end, or before an index or a member.
bool takeName(std::string_view& text, std::string_view name) {
  if (name.empty() || !text.starts_with(name)) return false;
  return (text.size() == name.size() || text[name.size()] == '[' || text[name.size()] == '.') && take(text, name);
}

/// Asks `elementOf` about each resource, and prefers one that the entry point uses.
template <class Match>
std::optional<Slot> search(const EntryPointInfo& entry, const Match& elementOf) {
  std::optional<Slot> found;
  for (uint32_t index = 0; index < entry.resources.size(); ++index) {
    const ResourceInfo& resource = entry.resources[index];
    const std::optional<uint32_t> element = elementOf(resource, index);
    if (!element || *element >= std::max(resource.arraySize, 1U)) continue;
    if (resource.used) return Slot{index, *element};
    if (!found) found = Slot{index, *element};
  }
  return found;
}

/// The index that the rest of a name is: 0 when there is no rest.
std::optional<uint32_t> finalIndex(std::string_view rest) {
  uint32_t index = 0;
  if (rest.empty() || (takeIndex(rest, index) && rest.empty())) return index;
  return std::nullopt;
}

std::optional<Slot> findByRegister(const EntryPointInfo& entry, std::string_view name) {
  const char registerClass = name.empty() ? '\0' : name.front();
  uint32_t number = 0;
  uint32_t space = 0;
  if (!take(name, {&registerClass, 1}) || !takeNumber(name, number)) return std::nullopt;
  if ((take(name, ",space") || take(name, ", space")) && !takeNumber(name, space)) return std::nullopt;
  const std::optional<uint32_t> index = finalIndex(name);
  return search(entry, [&](const ResourceInfo& resource, uint32_t) -> std::optional<uint32_t> {
    if (!index || registerClassOf(resource) != registerClass || resource.space != space) return std::nullopt;
    return number >= resource.slot ? std::optional(number - resource.slot + *index) : std::nullopt;
  });
}

std::optional<Slot> findByBinding(const EntryPointInfo& entry, std::string_view name) {
  uint32_t set = 0;
  uint32_t binding = 0;
  if (!takeNumber(name, set) || !take(name, ".") || !takeNumber(name, binding)) return std::nullopt;
  return search(entry, [&](const ResourceInfo& resource, uint32_t) {
    const bool matches =
        !resource.pushConstant && resource.descriptor.set == set && resource.descriptor.binding == binding;
    return matches ? finalIndex(name) : std::nullopt;
  });
}

/// Follows member names and indices, such as ".lights[2].colour", down from a constant.
std::optional<Constant> descend(Constant constant, std::string_view path, bool needsDot) {
  for (; !path.empty(); needsDot = true) {
    const DataType& type = *constant.type;
    uint32_t index = 0;
    if (type.kind == DataType::Kind::Array && takeIndex(path, index) && index < type.count) {
      constant = {constant.resource, constant.offset + index * type.stride, &type.members[0].type};
      continue;
    }
    if (type.kind != DataType::Kind::Struct || (needsDot && !take(path, "."))) return std::nullopt;
    const auto member = std::ranges::find_if(type.members, [&](const Member& m) { return takeName(path, m.name); });
    if (member == type.members.end()) return std::nullopt;
    constant = {constant.resource, constant.offset + member->offset, &member->type};
  }
  return constant;
}

}  // namespace

std::optional<Slot> findSlot(const EntryPointInfo& entryPoint, std::string_view name) {
  const auto byName = [&](const ResourceInfo& resource, uint32_t) {
    std::string_view rest = name;
    return takeName(rest, resource.name) ? finalIndex(rest) : std::nullopt;
  };
  if (const auto slot = search(entryPoint, byName)) return slot;
  const auto byAlias = [&](const ResourceInfo& resource, uint32_t) -> std::optional<uint32_t> {
    for (const std::string& alias : resource.aliases) {
      if (std::string_view rest = name; takeName(rest, alias) && finalIndex(rest)) return finalIndex(rest);
    }
    return std::nullopt;
  };
  if (const auto slot = search(entryPoint, byAlias)) return slot;
  if (const auto slot = findByRegister(entryPoint, name)) return slot;
  if (const auto slot = findByBinding(entryPoint, name)) return slot;
  uint32_t position = 0;
  if (!takeNumber(name, position) || !name.empty() || position >= entryPoint.resources.size()) return std::nullopt;
  return Slot{position};
}

Slot slotNamed(const EntryPointInfo& entryPoint, std::string_view name) {
  if (const auto slot = findSlot(entryPoint, name)) return *slot;
  if (findConstant(entryPoint, name)) refuse("'{}' is a constant: set it, rather than bind it", name);
  std::vector<std::string> names;
  for (const ResourceInfo& resource : entryPoint.resources) names.push_back(resource.name);
  refuse("'{}' has no resource '{}'{}", entryPoint.name, name, suggestName(name, names));
}

std::optional<Constant> findConstant(const EntryPointInfo& entryPoint, std::string_view name) {
  std::optional<Constant> found;
  for (uint32_t index = 0; index < entryPoint.resources.size() && !name.empty(); ++index) {
    const ResourceInfo& resource = entryPoint.resources[index];
    if (resource.kind != ResourceKind::ConstantBuffer || resource.arraySize != 0) continue;
    const Constant whole{index, 0, &resource.element};
    std::optional<Constant> constant = descend(whole, name, false);
    if (std::string_view rest = name; !constant && takeName(rest, resource.name)) constant = descend(whole, rest, true);
    if (constant && resource.used) return constant;
    if (!found) found = constant;
  }
  return found;
}

Constant constantNamed(const EntryPointInfo& entryPoint, std::string_view name) {
  if (const auto constant = findConstant(entryPoint, name)) return *constant;
  if (findSlot(entryPoint, name)) refuse("'{}' is a resource: bind it, rather than set it", name);
  std::vector<std::string> names;
  for (const ResourceInfo& resource : entryPoint.resources) {
    if (resource.kind != ResourceKind::ConstantBuffer) continue;
    for (const Member& member : resource.element.members) names.push_back(member.name);
  }
  refuse("'{}' has no constant '{}'{}", entryPoint.name, name, suggestName(name, names));
}

}  // namespace wavelane
