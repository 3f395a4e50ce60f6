#include <algorithm>

#include "cli/advice.h"
#include "cli/commands.h"
#include "cli/load_job.h"
#include "cli/output.h"
#include "cli/writers/cpp_structs.h"
#include "cli/writers/json.h"

namespace wavelane::cli {
namespace {

std::string line(uint32_t offset, uint32_t size, size_t depth, std::string_view text) {
  return fmt::format("    {:>6}  {:>6}  {}{}\n", offset, size, std::string(2 * depth, ' '), text);
}

/// The members of a struct, or of the first element of an array of them, and the gaps between.
std::string layout(const DataType& type, uint32_t base, uint32_t size, size_t depth) {
  if (type.kind == DataType::Kind::Array) return layout(type.members[0].type, base, type.members[0].type.size, depth);
  if (type.kind != DataType::Kind::Struct) return {};
  std::vector<Member> members = type.members;
  std::ranges::sort(members, {}, &Member::offset);
  std::string text;
  uint32_t end = 0;
  for (const Member& member : members) {
    const DataType& held = member.type;
    if (member.offset > end) text += line(base + end, member.offset - end, depth, "(padding)");
    std::string declaration = fmt::format("{} {}", nameOf(held), member.name);
    if (held.kind == DataType::Kind::Array) declaration += fmt::format(", stride {}", held.stride);
    if (held.kind == DataType::Kind::Matrix)
      declaration += fmt::format(", {}_major, stride {}", held.rowMajor ? "row" : "column", held.stride);
    if (!member.initial.empty()) declaration += ", with a default";
    text += line(base + member.offset, held.size, depth, declaration) +
            layout(held, base + member.offset, held.size, depth + 1);
    end = std::max(end, member.offset + held.size);
  }
  return size > end ? text + line(base + end, size - end, depth, "(padding)") : text;
}

std::string describe(const ResourceInfo& resource, const VulkanBinding& binding) {
  if (resource.kind == ResourceKind::DeviceMemory)
    return fmt::format("  {} buffers through their addresses\n", resource.writable ? "Writes" : "Reads");
  const bool constants = resource.kind == ResourceKind::ConstantBuffer;
  const uint32_t size = constants ? constantBufferBytes(resource.element) : resource.element.size;
  std::string text = fmt::format("  {} {}", typeNameOf(resource), resource.name);
  if (resource.arraySize != 0)
    text += resource.arraySize == ResourceInfo::kUnbounded ? "[]" : fmt::format("[{}]", resource.arraySize);
  text += fmt::format(": register {}{}", registerClassOf(resource), resource.slot);
  if (resource.space != 0) text += fmt::format(", space{}", resource.space);
  text += resource.pushConstant ? "; push constant" : fmt::format("; set {}, binding {}", binding.set, binding.binding);
  if (binding.counter) text += fmt::format(", counter at {}", *binding.counter);
  if (constants || resource.kind == ResourceKind::StructuredBuffer)
    text += fmt::format("; {} {}", constants ? "size" : "stride", size);
  text += resource.used ? "\n" : "; unused\n";
  const std::string members = layout(resource.element, 0, size, 0);
  return members.empty() ? text : text + "    offset    size\n" + members;
}

std::string describe(const Program& program, std::span<const std::string> entryPoints) {
  std::string text;
  for (const TechniqueInfo& technique : program.techniques()) {
    text += fmt::format("technique {}:", technique.name);
    for (const std::string& pass : technique.passes) text += " " + pass;
    text += '\n';
  }
  for (const std::string& name : entryPoints) {
    const EntryPointInfo& entry = program.reflect(name);
    const auto [x, y, z] = entry.groupSize;
    text += fmt::format("{}{}: groups of {}x{}x{} = {} threads, {} bytes of groupshared memory",
                        text.empty() ? "" : "\n", name, x, y, z, x * y * z, entry.groupSharedBytes);
    text += entry.waveSize != 0 ? fmt::format(", waves of {}\n", entry.waveSize) : "\n";
    const std::vector<VulkanBinding> bindings = program.vulkanBindings(name);
    for (size_t i = 0; i < bindings.size(); ++i) text += describe(entry.resources[i], bindings[i]);
    for (const SpecializationConstant& constant : entry.specializationConstants) {
      text += fmt::format("  {} {}: specialisation constant {}{}\n", nameOf(constant.scalar), constant.name,
                          constant.id, constant.fixed ? "; fixed at its default" : "");
    }
    for (const std::string& advice : adviceFor(entry)) text += fmt::format("  advice: {}\n", advice);
  }
  return text;
}

}  // namespace

int reflectCommand(const Arguments& arguments) {
  const Program program = loadShader(arguments);
  std::vector<std::string> entryPoints = program.entryPoints();
  if (entryPoints.empty() || !arguments.entryPoint.empty()) entryPoints = program.passes(arguments.entryPoint);
  const std::string text = arguments.cppStructs ? cppStructs(program, entryPoints)
                           : arguments.json     ? toJson(program, entryPoints)
                                                : describe(program, entryPoints);
  protectSources(program.dependencies(), {arguments.output});
  printWarnings(program.warnings());
  arguments.output.empty() ? print(text) : io::writeFile(arguments.output, text);
  return kSuccess;
}

}  // namespace wavelane::cli
