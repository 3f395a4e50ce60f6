// Reading and writing memory that is laid out as a shader's types are.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "wavelane/export.h"
#include "wavelane/reflection.h"

namespace wavelane {

/// Holds any scalar exactly.
class WAVELANE_API Number {
 public:
  Number(std::signed_integral auto value) : value_(int64_t{value}) {}
  Number(std::unsigned_integral auto value) : value_(uint64_t{value}) {}
  Number(float value) : value_(value) {}
  Number(double value) : value_(value) {}

  /// Decimal or hexadecimal, `true`, `false`, `inf` or `nan`.
  static std::optional<Number> parse(std::string_view text);
  static Number load(ScalarType type, const std::byte* from);
  /// Throws InputError for a fraction or an excess that an integer type cannot hold.
  void store(ScalarType type, std::byte* to) const;

  double toDouble() const;
  std::string toString() const;
  const auto& value() const { return value_; }

 private:
  std::variant<int64_t, uint64_t, float, double> value_;
};

/// One scalar of a type.
struct Field {
  uint32_t offset = 0;
  ScalarType scalar = ScalarType::UInt32;
};

/// In the order of an HLSL initialiser: a matrix goes row by row, however it is stored.
WAVELANE_API std::vector<Field> fieldsOf(const DataType& type);
/// The name of each of those, such as "lights[1].colour.x". A lone scalar's is empty.
WAVELANE_API std::vector<std::string> fieldNames(const DataType& type);

/// As HLSL spells it.
WAVELANE_API std::string_view nameOf(ScalarType type);
WAVELANE_API std::string nameOf(const DataType& type);
/// Such as "RWTexture2D<float4>".
WAVELANE_API std::string typeNameOf(const ResourceInfo& resource);

/// A descriptor heap appears as several arrays of one name, one for each type that the shader takes from it. What is
/// bound to one of them serves for all whose type it fits.
inline bool isHeap(const ResourceInfo& resource) {
  return resource.name == "ResourceDescriptorHeap" || resource.name == "SamplerDescriptorHeap";
}

/// b, t, s or u.
inline char registerClassOf(const ResourceInfo& resource) {
  if (resource.kind == ResourceKind::ConstantBuffer) return resource.textureBuffer ? 't' : 'b';
  if (resource.kind == ResourceKind::Sampler) return 's';
  return resource.writable ? 'u' : 't';
}

constexpr uint32_t sizeOf(ScalarType type) {
  using enum ScalarType;
  if (type == Int8 || type == UInt8) return 1;
  if (type == Int16 || type == UInt16 || type == Float16) return 2;
  return type == Int64 || type == UInt64 || type == Float64 ? 8 : 4;
}

/// Of the integers.
constexpr bool isSigned(ScalarType type) {
  using enum ScalarType;
  return type == Int8 || type == Int16 || type == Int32 || type == Int64;
}

/// In whole rows of 16 bytes.
inline uint32_t constantBufferBytes(const DataType& type) { return (type.size + 15) / 16 * 16; }

constexpr bool isFloat(ScalarType type) { return type >= ScalarType::Float16 && type <= ScalarType::Float64; }
constexpr bool isTexture(ResourceKind kind) {
  using enum ResourceKind;
  return kind != ConstantBuffer && kind != StructuredBuffer && kind != RawBuffer && kind != TypedBuffer &&
         kind != Sampler && kind != DeviceMemory;
}

}  // namespace wavelane
