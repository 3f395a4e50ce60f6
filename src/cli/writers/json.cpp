#include "cli/writers/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/advice.h"
#include "outcome/json.h"
#include "wavelane/data.h"

namespace wavelane::cli {
namespace {

Json describe(const DataType& type) {
  Json json = {{"type", nameOf(type)}, {"size", type.size}};
  if (type.kind == DataType::Kind::Matrix) json.update({{"row_major", type.rowMajor}, {"stride", type.stride}});
  if (type.kind == DataType::Kind::Array) {
    json.update({{"count", type.count}, {"stride", type.stride}, {"element", describe(type.members[0].type)}});
  }
  if (type.kind != DataType::Kind::Struct) return json;
  json["members"] = Json::array();
  for (const Member& member : type.members) {
    json["members"].emplace_back(Json{{"name", member.name}, {"offset", member.offset}}).update(describe(member.type));
  }
  return json;
}

Json describe(const ResourceInfo& resource, const VulkanBinding& binding) {
  if (resource.kind == ResourceKind::DeviceMemory)
    return {{"name", resource.name}, {"type", typeNameOf(resource)}, {"writable", resource.writable}};
  Json json = {{"name", resource.name},
               {"type", typeNameOf(resource)},
               {"used", resource.used},
               {"writable", resource.writable},
               {"register", fmt::format("{}{}", registerClassOf(resource), resource.slot)},
               {"space", resource.space}};
  json.update(resource.pushConstant ? Json{{"push_constant", true}}
                                    : Json{{"set", binding.set}, {"binding", binding.binding}});
  if (binding.counter) json["counter_binding"] = *binding.counter;
  if (resource.arraySize != 0)
    json["array_size"] = resource.arraySize == ResourceInfo::kUnbounded ? Json("unbounded") : Json(resource.arraySize);
  if (resource.kind != ResourceKind::Sampler && resource.kind != ResourceKind::RawBuffer)
    json["element"] = describe(resource.element);
  return json;
}

}  // namespace

std::string toJson(const Outcome& outcome, const Timing* timing) {
  Json json = jsonOf(outcome);
  if (timing != nullptr) {
    json.update({{"median_ms", timing->medianMs},
                 {"min_ms", timing->minMs},
                 {"compile_ms", timing->compileMs},
                 {"runs", timing->runs}});
    if (!timing->advice.empty()) json["advice"] = timing->advice;
  }
  return dump(json);
}

std::string toJson(std::span<const Outcome> tests) {
  const auto passed = static_cast<size_t>(std::ranges::count(tests, kSuccess, &Outcome::status));
  Json json = {
      {"ok", passed == tests.size()}, {"passed", passed}, {"failed", tests.size() - passed}, {"jobs", Json::array()}};
  for (const Outcome& test : tests) json["jobs"].push_back(jsonOf(test));
  return dump(json);
}

std::string toJson(std::span<const DeviceInfo> devices) {
  Json list = Json::array();
  for (const DeviceInfo& device : devices) list.push_back({{"name", device.name}, {"description", device.description}});
  return dump({{"devices", list}});
}

std::string toJson(const Program& program, std::span<const std::string> entryPoints) {
  Json json = {{"entry_points", Json::array()}, {"techniques", Json::array()}};
  for (const std::string& name : entryPoints) {
    const EntryPointInfo& entry = program.reflect(name);
    const std::vector<VulkanBinding> bindings = program.vulkanBindings(name);
    Json resources = Json::array();
    for (size_t i = 0; i < bindings.size(); ++i) resources.push_back(describe(entry.resources[i], bindings[i]));
    Json constants = Json::array();
    for (const SpecializationConstant& constant : entry.specializationConstants) {
      constants.push_back(
          {{"name", constant.name}, {"id", constant.id}, {"type", nameOf(constant.scalar)}, {"fixed", constant.fixed}});
    }
    json["entry_points"].push_back({{"name", name},
                                    {"group_size", entry.groupSize},
                                    {"groupshared_bytes", entry.groupSharedBytes},
                                    {"wave_size", entry.waveSize},
                                    {"resources", resources},
                                    {"specialization_constants", constants},
                                    {"advice", adviceFor(entry)}});
  }
  for (const TechniqueInfo& technique : program.techniques()) {
    json["techniques"].push_back({{"name", technique.name}, {"passes", technique.passes}});
  }
  return dump(json);
}

std::string compiledJson(const Program& program, std::span<const std::string> entryPoints,
                         const std::vector<Diagnostic>& warnings, const std::string& listing) {
  Json json = {{"ok", true},
               {"entry_points", entryPoints},
               {"dependencies", program.dependencies()},
               {"warnings", jsonOf(warnings)}};
  if (!listing.empty()) json["listing"] = listing;
  return dump(json);
}

}  // namespace wavelane::cli
