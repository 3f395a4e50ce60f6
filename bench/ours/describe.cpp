#include "describe.h"

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "job/runner.h"
#include "runtime/state.h"
#include "support/rounding.h"

namespace wavelane::bench {
namespace {

using Json = nlohmann::json;

Json describe(Format format) {
  if (format == Format::Unknown) return nullptr;
  const FormatInfo& info = formatInfo(format);
  Json channels = Json::array();
  for (const Channel channel : info.channels) {
    if (channel.bits != 0) channels.push_back({channel.shift, channel.bits});
  }
  return {{"vulkan", info.vulkan},
          {"bytes", info.bytes},
          {"channels", channels},
          {"integer", info.integer()},
          {"float", info.encoding == Encoding::Float}};
}

/// Each scalar's offset, size, and whether it is a float.
Json scalarsOf(const DataType& type, uint32_t base = 0) {
  Json scalars = Json::array();
  for (const Field& field : fieldsOf(type))
    scalars.push_back({base + field.offset, sizeOf(field.scalar), isFloat(field.scalar)});
  return scalars;
}

Json describe(const Sampler& sampler) {
  return {{"filters", {sampler.minFilter, sampler.magFilter, sampler.mipFilter}},
          {"address", sampler.address},
          {"rest", {sampler.comparison, sampler.lodBias, sampler.minLod, sampler.maxLod}},
          {"border", sampler.border}};
}

Json describe(const Texture& texture) {
  const TextureShape& shape = texture.shape();
  Json mipBytes = Json::array();
  for (uint32_t mip = 0; mip < shape.mips; ++mip) mipBytes.push_back(shape.mipBytes(mip));
  return {{"format", describe(shape.format)},
          {"size", shape.size},
          {"dimensions", shape.dimensions},
          {"mip_bytes", mipBytes},
          {"first_mip", texture.view()->texture.firstMip},
          {"first_layer", texture.view()->texture.firstLayer}};
}

Json describe(const Buffer& buffer) {
  return {{"format", describe(buffer.view()->format)},
          {"offset", buffer.view()->buffer.offset},
          {"bytes", buffer.size()},
          {"counter", buffer.counter()}};
}

class Describer {
 public:
  Describer(const job::Plan& plan, std::string folder)
      : plan_(plan),
        folder_(std::move(folder)),
        resources_(job::createResources(plan, device_)),
        meanings_(resources_.size()) {
    std::iota(meanings_.begin(), meanings_.end(), 0);
  }

  Json describeJob() {
    Json resources = Json::array();
    for (size_t id = 0; id < resources_.size(); ++id) resources.push_back(describeResource(id));
    job::forEachRun(plan_.job().steps,
                    [&](const job::Step& step) { std::visit([&](const auto& action) { add(action); }, step.action); });
    for (size_t id = 0; id < meanings_.size(); ++id) resources[meanings_[id]]["name"] = plan_.job().resources[id].name;
    return {{"resources", resources}, {"launches", launches_}, {"steps", steps_}};
  }

 private:
  std::string save(const std::string& name, std::span<const std::byte> bytes) const {
    const std::string path = folder_ + "/" + name;
    std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    return path;
  }

  Json describeResource(size_t id) const {
    const job::Held& held = resources_[id];
    Json description = std::visit([](const auto& resource) { return describe(resource); }, held.resource);
    description["kind"] = std::array{"buffer", "texture", "sampler"}[held.resource.index()];
    description["owner"] = held.owner;
    if (held.owner == id && !std::holds_alternative<Sampler>(held.resource)) {
      resolver::Contents contents = held.download();
      description["file"] = save(std::to_string(id) + ".bin", bytesOf(contents));
    }
    return description;
  }

  std::string packConstants(const job::Plan::Pass& pass, uint32_t resource) const {
    const DataType& block = pass.entry->resources[resource].element;
    std::vector<std::byte> bytes(block.size);
    for (const Member& member : block.members) std::ranges::copy(member.initial, bytes.begin() + member.offset);
    for (const job::Setting* setting : pass.settings) {
      const Constant constant = *findConstant(*pass.entry, setting->name);
      if (constant.resource != resource) continue;
      const std::vector<Field> fields = fieldsOf(*constant.type);
      for (size_t i = 0; i < std::min(fields.size(), setting->values.size()); ++i) {
        setting->values[i].store(fields[i].scalar, &bytes[constant.offset + fields[i].offset]);
      }
    }
    return save(fmt::format("constants{}-{}.bin", launches_.size(), resource), bytes);
  }

  Json describeVariable(const job::Plan::Pass& pass, const Kernel& kernel, uint32_t resource) const {
    const ResourceInfo& info = pass.entry->resources[resource];
    Json variable = {
        {"writes", info.writable},   {"reads", kernel.reads({resource})}, {"changes", kernel.writes({resource})},
        {"counts", info.hasCounter}, {"compares", info.comparison},       {"bound", Json::array()}};
    for (const job::Plan::Link& link : pass.links) {
      if (link.slot.resource == resource) variable["bound"][link.slot.element] = meanings_[link.resource];
    }
    if (info.kind == ResourceKind::Sampler) variable["default"] = describe(info.defaultSampler.value_or(Sampler()));
    if (info.kind == ResourceKind::StructuredBuffer) {
      variable["stride"] = info.element.size;
      variable["scalars"] = scalarsOf(info.element);
    }
    if (info.kind == ResourceKind::ConstantBuffer) {
      variable["file"] = packConstants(pass, resource);
      for (const Member& member : info.element.members)
        variable["members"][member.name] = scalarsOf(member.type, member.offset);
    }
    return variable;
  }

  /// An entry point with its bindings.
  size_t launchOf(const job::Dispatch& dispatch, const job::Plan::Pass& pass) {
    const auto [known, isNew] = numbers_.emplace(std::pair(&pass, meanings_), launches_.size());
    if (!isNew) return known->second;
    const job::Shader& shader = plan_.job().shaders[dispatch.shader];
    const Kernel kernel(device_, plan_.programs()[dispatch.shader], pass.name);
    Json variables = Json::object();
    for (uint32_t resource = 0; resource < pass.entry->resources.size(); ++resource) {
      const ResourceInfo& info = pass.entry->resources[resource];
      if (info.used) variables[info.name] = describeVariable(pass, kernel, resource);
    }
    const std::string file =
        shader.source ? save(fmt::format("shader{}.hlsl", dispatch.shader), std::as_bytes(std::span(*shader.source)))
                      : shader.path;
    Json defines = Json::array();
    for (const auto& [name, value] : shader.options.defines) defines.push_back(name + "=" + value);
    launches_.push_back({{"file", file},
                         {"origin", shader.path},
                         {"entry", pass.name},
                         {"defines", defines},
                         {"includes", shader.options.includeFolders},
                         {"halves", shader.options.enable16BitTypes},
                         {"variables", variables}});
    return known->second;
  }

  Size3 groupsOf(const job::Dispatch& dispatch, const Size3& groupSize) const {
    if (const auto* groups = std::get_if<job::Dispatch::Groups>(&dispatch.extent)) return groups->count;
    const auto* each = std::get_if<job::Dispatch::ThreadForEach>(&dispatch.extent);
    Size3 count = each != nullptr ? resources_[meanings_[each->resource]].extent()
                                  : std::get<job::Dispatch::Threads>(dispatch.extent).count;
    for (size_t axis = 0; axis < 3; ++axis) count[axis] = divideUp(count[axis], groupSize[axis]);
    return count;
  }

  void add(const job::Dispatch& dispatch) {
    for (const auto& counter : plan_.counters(dispatch))
      steps_.push_back({"set_counter", meanings_[counter.resource], counter.value});
    for (const job::Plan::Pass& pass : plan_.passes(dispatch)) {
      const size_t launch = launchOf(dispatch, pass);
      if (const auto* indirect = std::get_if<job::Dispatch::Indirect>(&dispatch.extent)) {
        steps_.push_back({"indirect", launch, meanings_[indirect->buffer], indirect->offset});
      } else {
        const auto [x, y, z] = groupsOf(dispatch, pass.entry->groupSize);
        steps_.push_back({"groups", launch, x, y, z});
      }
    }
  }

  void add(const job::Copy& copy) { steps_.push_back({"copy", meanings_[copy.from], meanings_[copy.to]}); }
  void add(const job::CopyCounter& copy) {
    steps_.push_back({"copy_counter", meanings_[copy.from], meanings_[copy.to], copy.offset});
  }
  void add(const job::Swap& swap) { std::swap(meanings_[swap.first], meanings_[swap.second]); }
  void add(const job::Clear& clear) {
    if (!clear.value.empty()) throw InputError("the peer can clear only to zero");
    steps_.push_back({"clear", meanings_[clear.resource]});
  }
  static void add(const job::GenerateMips&) { throw InputError("the peer cannot generate mips"); }
  static void add(const job::Repeat&) {}

  const job::Plan& plan_;
  std::string folder_;
  Device device_{"check"};
  std::vector<job::Held> resources_;
  std::vector<size_t> meanings_;
  std::map<std::pair<const job::Plan::Pass*, std::vector<size_t>>, size_t> numbers_;
  Json launches_ = Json::array();
  Json steps_ = Json::array();
};

}  // namespace

std::string describe(const job::Plan& plan, const std::string& folder) {
  return Describer(plan, folder).describeJob().dump();
}

}  // namespace wavelane::bench
