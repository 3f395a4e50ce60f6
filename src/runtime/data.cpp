#include "wavelane/data.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "front/layout.h"
#include "ir/evaluate.h"
#include "process/modes.h"
#include "support/refuse.h"
#include "support/text.h"

namespace wavelane {
namespace {

constexpr auto kToDouble = [](auto value) { return static_cast<double>(value); };

/// The number's bits as an integer of the type, if it is one.
template <class T>
std::optional<uint64_t> integerBits(T value, ScalarType type) {
  if constexpr (std::is_floating_point_v<T>) {
    if (value != std::trunc(value) || value < -0x1p63 || value >= 0x1p64) return std::nullopt;
    return value < 0 ? integerBits(static_cast<int64_t>(value), type) : integerBits(static_cast<uint64_t>(value), type);
  } else {
    const uint32_t valueBits = 8 * sizeOf(type) - (isSigned(type) ? 1 : 0);
    const uint64_t most = UINT64_MAX >> (64 - valueBits);
    const int64_t least = isSigned(type) ? -static_cast<int64_t>(most) - 1 : 0;
    if (std::cmp_less(value, least) || std::cmp_greater(value, most)) return std::nullopt;
    return static_cast<uint64_t>(value);
  }
}

/// What a scalar adds to the name of its vector or matrix.
std::string componentName(const DataType& type, uint32_t row, uint32_t column, std::string_view dot) {
  if (type.kind == DataType::Kind::Scalar) return {};
  if (type.kind == DataType::Kind::Matrix) return fmt::format("{}_m{}{}", dot, row, column);
  return type.columns > 4 ? fmt::format("[{}]", column) : fmt::format("{}{}", dot, "xyzw"[column]);
}

void addFields(const DataType& type, uint32_t offset, std::vector<Field>& fields) {
  if (type.kind == DataType::Kind::Struct) {
    for (const Member& member : type.members) addFields(member.type, offset + member.offset, fields);
  } else if (type.kind == DataType::Kind::Array) {
    for (uint32_t index = 0; index < type.count; ++index)
      addFields(type.members[0].type, offset + index * type.stride, fields);
  } else {
    for (uint32_t row = 0; row < type.rows; ++row) {
      for (uint32_t column = 0; column < type.columns; ++column)
        fields.push_back({offset + front::componentOffset(type, row, column), type.scalar});
    }
  }
}

/// In the order of addFields.
void addNames(const DataType& type, const std::string& name, std::vector<std::string>& names) {
  const char* dot = name.empty() ? "" : ".";
  if (type.kind == DataType::Kind::Struct) {
    for (const Member& member : type.members) addNames(member.type, name + dot + member.name, names);
  } else if (type.kind == DataType::Kind::Array) {
    for (uint32_t index = 0; index < type.count; ++index)
      addNames(type.members[0].type, fmt::format("{}[{}]", name, index), names);
  } else {
    for (uint32_t row = 0; row < type.rows; ++row) {
      for (uint32_t column = 0; column < type.columns; ++column)
        names.push_back(name + componentName(type, row, column, dot));
    }
  }
}

std::string_view hlslNameOf(ResourceKind kind) {
  switch (kind) {
    case ResourceKind::ConstantBuffer: return "cbuffer";
    case ResourceKind::StructuredBuffer: return "StructuredBuffer";
    case ResourceKind::RawBuffer: return "ByteAddressBuffer";
    case ResourceKind::TypedBuffer: return "Buffer";
    case ResourceKind::Texture1D: return "Texture1D";
    case ResourceKind::Texture1DArray: return "Texture1DArray";
    case ResourceKind::Texture2D: return "Texture2D";
    case ResourceKind::Texture2DArray: return "Texture2DArray";
    case ResourceKind::Texture3D: return "Texture3D";
    case ResourceKind::TextureCube: return "TextureCube";
    case ResourceKind::TextureCubeArray: return "TextureCubeArray";
    case ResourceKind::Sampler: return "SamplerState";
    case ResourceKind::DeviceMemory: return "DeviceMemory";
  }
  return {};
}

}  // namespace

std::optional<Number> Number::parse(std::string_view text) {
  const process::StandardFloats floats;
  if (text == "true" || text == "True" || text == "TRUE") return 1;
  if (text == "false" || text == "False" || text == "FALSE") return 0;
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (text.starts_with("0x") || text.starts_with("0X")) return parseAs<uint64_t>(text.substr(2), 16);
  if (text == "-0") return -0.0;
  if (const auto whole = parseAs<uint64_t>(text)) return whole;
  if (const auto negative = parseAs<int64_t>(text)) return negative;
  return parseAs<double>(text);
}

Number Number::load(ScalarType type, const std::byte* from) {
  const process::StandardFloats floats;
  uint64_t bits = 0;
  std::memcpy(&bits, from, sizeOf(type));
  if (type == ScalarType::Float64) return std::bit_cast<double>(bits);
  if (type == ScalarType::Float32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type == ScalarType::Float16) return static_cast<float>(ir::floatValue(ir::Type::F16, bits));
  if (isSigned(type)) return ir::signExtend(ir::typeOf(type), bits);
  return bits;
}

void Number::store(ScalarType type, std::byte* to) const {
  const process::StandardFloats floats;
  std::optional<uint64_t> bits;
  if (isFloat(type)) {
    bits = ir::floatBits(ir::typeOf(type), std::visit(kToDouble, value_));
  } else {
    bits = std::visit([&](auto value) { return integerBits(value, type); }, value_);
  }
  if (!bits) refuse("{} cannot hold {}", nameOf(type), toString());
  std::memcpy(to, &*bits, sizeOf(type));
}

double Number::toDouble() const {
  const process::StandardFloats floats;
  const volatile double converted = std::visit(kToDouble, value_);
  return converted;
}

std::string Number::toString() const {
  const process::StandardFloats floats;
  return std::visit([](auto value) { return fmt::format("{}", value); }, value_);
}

std::vector<Field> fieldsOf(const DataType& type) {
  std::vector<Field> fields;
  addFields(type, 0, fields);
  return fields;
}

std::vector<std::string> fieldNames(const DataType& type) {
  std::vector<std::string> names;
  addNames(type, {}, names);
  return names;
}

std::string_view nameOf(ScalarType type) {
  constexpr std::string_view kNames[] = {"bool",     "int16_t",   "uint16_t", "int",    "uint",   "int64_t",
                                         "uint64_t", "float16_t", "float",    "double", "int8_t", "uint8_t"};
  return kNames[static_cast<size_t>(type)];
}

std::string nameOf(const DataType& type) {
  std::string lengths;
  const DataType* base = &type;
  for (; base->kind == DataType::Kind::Array; base = &base->members[0].type)
    lengths += fmt::format("[{}]", base->count);
  const std::string_view scalar = nameOf(base->scalar);
  switch (base->kind) {
    case DataType::Kind::Struct: return (base->name.empty() ? "struct" : base->name) + lengths;
    case DataType::Kind::Matrix: return fmt::format("{}{}x{}{}", scalar, base->rows, base->columns, lengths);
    case DataType::Kind::Vector: return fmt::format("{}{}{}", scalar, base->columns, lengths);
    default: return fmt::format("{}{}", scalar, lengths);
  }
}

std::string typeNameOf(const ResourceInfo& resource) {
  if (resource.comparison) return "SamplerComparisonState";
  if (resource.textureBuffer) return "tbuffer";
  const std::string name = fmt::format("{}{}", resource.writable ? "RW" : "", hlslNameOf(resource.kind));
  const bool typed = resource.kind != ResourceKind::ConstantBuffer && resource.kind != ResourceKind::RawBuffer &&
                     resource.kind != ResourceKind::Sampler && resource.kind != ResourceKind::DeviceMemory;
  return typed ? fmt::format("{}<{}>", name, nameOf(resource.element)) : name;
}

}  // namespace wavelane
