#include "back/interp/report/naming.h"

#include <fmt/core.h>

#include <charconv>

#include "ir/evaluate.h"
#include "wavelane/data.h"

namespace wavelane::interp {
namespace {

bool hasMembers(const ResourceInfo& resource) {
  return resource.kind == ResourceKind::ConstantBuffer || resource.kind == ResourceKind::StructuredBuffer;
}

using ir::Inst;
using ir::Op;

std::string swizzle(uint32_t first, size_t count, uint32_t components) {
  return count >= components || first > 3 ? "" : "." + std::string("xyzw").substr(first, count);
}

std::vector<uint32_t> splitElement(const ir::Variable& variable, int64_t element) {
  std::vector<uint32_t> indices(variable.dimensions.size());
  for (size_t i = indices.size(); i-- > 1; element /= variable.dimensions[i])
    indices[i] = static_cast<uint32_t>(element % variable.dimensions[i]);
  if (!indices.empty()) indices[0] = static_cast<uint32_t>(element);
  return indices;
}

/// The innermost part of a type that holds some bytes, and the way to it.
struct Part {
  std::string path;
  ScalarType scalar = ScalarType::UInt32;
};

Part findPart(const DataType& type, uint32_t offset, const Inst& inst) {
  const auto inside = [&](const std::string& step, const DataType& inner, uint32_t start) {
    Part part = findPart(inner, offset - start, inst);
    part.path.insert(0, step);
    return part;
  };
  if (type.kind == DataType::Kind::Array && type.stride != 0) {
    return inside(fmt::format("[{}]", offset / type.stride), type.members[0].type, offset / type.stride * type.stride);
  }
  for (const Member& member : type.members) {
    if (offset - member.offset < member.type.size) return inside("." + member.name, member.type, member.offset);
  }
  if (type.kind != DataType::Kind::Vector) return {"", type.scalar};
  return {swizzle(offset / byteSize(ir::typeOf(type.scalar)), dataOf(inst).size(), type.columns), type.scalar};
}

ScalarType scalarOf(const ir::Kernel& kernel, const Inst& inst, const Address& address) {
  if (has(inst.op, ir::kVariable)) return kernel.variables[inst.object].scalar;
  const ResourceInfo& resource = kernel.resource(inst);
  return hasMembers(resource) ? findPart(resource.element, address[2], inst).scalar : resource.element.scalar;
}

std::string withoutIndices(std::string name) {
  for (size_t at = 0; (at = name.find("[]")) != std::string::npos;) name.erase(at, 2);
  return name;
}

}  // namespace

std::string nameElement(const ir::Variable& variable, int32_t element) {
  std::string name = variable.name;
  for (uint32_t index : splitElement(variable, element)) {
    const size_t at = name.find("[]");
    name.replace(std::min(at, name.size()), 2, fmt::format("[{}]", static_cast<int32_t>(index)));
  }
  return name;
}

std::vector<uint32_t> indicesOf(const ir::Kernel& kernel, const Inst& inst, const Address& address) {
  if (has(inst.op, ir::kVariable)) return splitElement(kernel.variables[inst.object], address[0]);
  const ResourceInfo& resource = kernel.resource(inst);
  const auto [view, x, y, z, mip] = address;
  std::vector<uint32_t> indices = [&, x = x, y = y, z = z]() -> std::vector<uint32_t> {
    switch (resource.kind) {
      case ResourceKind::DeviceMemory:
      case ResourceKind::ConstantBuffer: return {};
      case ResourceKind::RawBuffer: return {y};
      case ResourceKind::StructuredBuffer:
      case ResourceKind::TypedBuffer:
      case ResourceKind::Texture1D: return {x};
      case ResourceKind::Texture1DArray: return {x, z};
      case ResourceKind::Texture2D: return {x, y};
      default: return {x, y, z};
    }
  }();
  if (resource.arraySize != 0) indices.insert(indices.begin(), view);
  return indices;
}

std::string nameElement(const ir::Kernel& kernel, const Inst& inst, const Address& address) {
  if (has(inst.op, ir::kVariable)) {
    const ir::Variable& variable = kernel.variables[inst.object];
    return nameElement(variable, static_cast<int32_t>(address[0])) +
           swizzle(inst.component(), dataOf(inst).size(), variable.components);
  }
  const ResourceInfo& resource = kernel.resource(inst);
  if (resource.kind == ResourceKind::DeviceMemory) return fmt::format("address {:#x}", deviceAddressOf(address));
  std::string name = resource.arraySize != 0 ? fmt::format("{}[{}]", resource.name, address[0]) : resource.name;
  if (inst.op == Op::TexelLoad && address[4] != 0) name += fmt::format(".mips[{}]", static_cast<int32_t>(address[4]));
  const std::vector<uint32_t> indices = indicesOf(kernel, inst, address);
  std::string list;
  for (size_t i = resource.arraySize != 0 ? 1 : 0; i < indices.size(); ++i) {
    list += fmt::format("{}{}", list.empty() ? "" : ", ", static_cast<int32_t>(indices[i]));
  }
  if (!list.empty()) name += fmt::format("[{}{}]", resource.kind == ResourceKind::RawBuffer ? "byte " : "", list);
  return hasMembers(resource) ? name + findPart(resource.element, address[2], inst).path : name;
}

std::string nameObject(const ir::Variable& variable) { return withoutIndices(variable.name); }

std::string nameObject(const ir::Kernel& kernel, const Inst& inst) {
  return has(inst.op, ir::kVariable) ? nameObject(kernel.variables[inst.object]) : kernel.resource(inst).name;
}

std::string formatValue(const ir::Kernel& kernel, const Inst& inst, const Address& address, uint64_t bits) {
  const ScalarType scalar = scalarOf(kernel, inst, address);
  ir::Type type = dataOf(inst)[0]->type;
  if (inst.op == Op::TexelLoad || inst.op == Op::TexelStore) {
    // Only a format of 32-bit channels shows its values; the others show their stored bits.
    if (inst.texelBytes() != 4 * kernel.resource(inst).element.columns)
      return fmt::format("{:#0{}x}", bits, 2 + 2 * std::min(inst.texelBytes(), 4U));
    if (isFloat(ir::typeOf(scalar))) type = ir::Type::F32;
  }
  if (type == ir::Type::Bool) return bits != 0 ? "true" : "false";
  if (type == ir::Type::F64) return fmt::format("{}", ir::floatValue(type, bits));
  if (isFloat(type)) return fmt::format("{}", static_cast<float>(ir::floatValue(type, bits)));
  return isSigned(scalar) ? std::to_string(ir::signExtend(type, bits)) : std::to_string(bits);
}

bool Watch::names(const ir::Kernel& kernel, const Inst& inst) const {
  const std::string object = nameObject(kernel, inst);
  return object == name || object.starts_with(name + ".");
}

Watch parseWatch(const std::string& text) {
  const auto malformed = [&] {
    return InputError(fmt::format("cannot watch '{}': write a name and its indices, such as gOutput[3,4]", text));
  };
  Watch watch;
  bool inBrackets = false;
  for (std::string_view rest = text; !rest.empty();) {
    const char letter = rest.front();
    rest.remove_prefix(1);
    if (letter == ' ') continue;
    if (letter == (inBrackets ? ',' : '[')) {
      inBrackets = true;
      rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
      const auto [next, error] = std::from_chars(rest.data(), rest.data() + rest.size(), watch.indices.emplace_back());
      if (error != std::errc()) throw malformed();
      rest.remove_prefix(next - rest.data());
    } else if (inBrackets && letter == ']') {
      inBrackets = false;
    } else if (!inBrackets && letter != ']') {
      watch.name += letter;
    } else {
      throw malformed();
    }
  }
  if (inBrackets || watch.name.empty()) throw malformed();
  return watch;
}

bool isTraced(const ir::Kernel& kernel, const Inst& inst) {
  if (addressOperands(inst.op) == 0) return false;
  if (!has(inst.op, ir::kVariable)) return kernel.resource(inst).kind != ResourceKind::ConstantBuffer;
  const ir::Variable& variable = kernel.variables[inst.object];
  return !nameObject(variable).empty() && (inst.op != Op::Load || variable.space == ir::Space::GroupShared);
}

}  // namespace wavelane::interp
