// What a compiled shader says about itself, as plain data.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wavelane/sampler.h"

namespace wavelane {

using Size3 = std::array<uint32_t, 3>;

/// In memory a Bool takes four bytes. Only SPIR-V and GLSL have the 8-bit types.
enum class ScalarType : uint8_t {
  Bool,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Float16,
  Float32,
  Float64,
  Int8,
  UInt8
};

enum class Format : uint8_t;  // See format.h.

struct Member;

/// A type with its layout in memory. Offsets, strides and sizes are in bytes.
struct DataType {
  enum class Kind : uint8_t { Scalar, Vector, Matrix, Array, Struct };

  Kind kind = Kind::Scalar;
  ScalarType scalar = ScalarType::UInt32;
  uint32_t rows = 1;
  uint32_t columns = 1;  ///< Also a vector's length.
  bool rowMajor = false;
  uint32_t count = 0;   ///< An array's length.
  uint32_t stride = 0;  ///< Between an array's elements, or a matrix's stored rows or columns.
  uint32_t size = 0;
  std::string name;             ///< A struct's name.
  std::vector<Member> members;  ///< A struct's members. An array has one, without a name: its element.
};

struct Member {
  std::string name;
  uint32_t offset = 0;
  DataType type;
  bool used = false;               ///< For a constant: the entry point reads it.
  std::vector<std::byte> initial;  ///< For a constant: its default initialiser, laid out, or nothing.
};

enum class ResourceKind : uint8_t {
  ConstantBuffer,
  StructuredBuffer,  ///< Append and consume buffers too.
  RawBuffer,
  TypedBuffer,
  Texture1D,
  Texture1DArray,
  Texture2D,
  Texture2DArray,
  Texture3D,
  TextureCube,
  TextureCubeArray,
  Sampler,
  /// All that the shader reaches through buffer addresses. Nothing is bound to it, so it never counts as `used`.
  DeviceMemory,
};

/// Where Vulkan finds a resource of the module that Program::spirv writes.
struct VulkanBinding {
  uint32_t set = 0;
  uint32_t binding = 0;
  std::optional<uint32_t> counter;  ///< The binding of its counter, in the same set.
};

/// A resource that a shader declares.
struct ResourceInfo {
  static constexpr uint32_t kUnbounded = UINT32_MAX;

  std::string name;
  ResourceKind kind = ResourceKind::StructuredBuffer;
  /// A constant buffer's struct, a structured buffer's element, or a texel's scalar or vector.
  DataType element;
  bool used = false;
  bool writable = false;
  bool coherent = false;    ///< `globallycoherent`
  bool hasCounter = false;  ///< The entry point appends, consumes or counts.
  bool comparison = false;  ///< A SamplerComparisonState.
  uint32_t arraySize = 0;   ///< 0 for a single resource.
  /// The format that a SPIR-V image or `[[vk::image_format]]` declares, which what is bound must have. Format::Unknown
  /// where any will do.
  Format format{};
  /// A SPIR-V storage block of fixed size. The buffer may be longer than the block, by any number of bytes.
  bool fixedBlock = false;

  uint32_t slot = 0;         ///< The register's number, assigned where the source gives none.
  bool hasRegister = false;  ///< The source gives the register's number.
  uint32_t space = 0;
  std::optional<uint32_t> vulkanBinding;
  std::optional<uint32_t> vulkanSet;
  bool pushConstant = false;

  std::optional<Sampler> defaultSampler;  ///< From a state block, or a Unity sampler's name.
  std::vector<std::string> aliases;  ///< Other names to bind it by: a SPIR-V block's, or a Zeta parameter's position.

  bool textureBuffer = false;     ///< A `tbuffer`: constants in a `t` register, and in Vulkan a storage buffer.
  bool appendOrConsume = false;   ///< Its type has a counter, whether or not that is used.
  bool combined = false;          ///< In Vulkan, the texture or the sampler of a combined image sampler.
  uint32_t declarationOrder = 0;  ///< Where that differs from the order of the entry point's resources.
  std::optional<uint32_t> vulkanCounterBinding;
  /// What comes of the register, the attributes and the flags. It means nothing for a push constant.
  VulkanBinding descriptor;
};

/// A `[[vk::constant_id]]` that the application may set when it makes a pipeline of Program::spirv's module.
struct SpecializationConstant {
  std::string name;
  uint32_t id = 0;
  ScalarType scalar = ScalarType::UInt32;
  uint64_t bits = 0;  ///< Of its default, which is its value when the shader runs here.
  /// It sizes an array or the like, so the module has only the default.
  bool fixed = false;
};

struct EntryPointInfo {
  std::string name;
  Size3 groupSize = {1, 1, 1};
  uint32_t groupSharedBytes = 0;
  uint32_t waveSize = 0;  ///< From `[WaveSize]`; 0 leaves it to the device.
  std::vector<ResourceInfo> resources;
  std::vector<SpecializationConstant> specializationConstants;
};

/// An Effects technique. Each pass names an entry point.
struct TechniqueInfo {
  std::string name;
  std::vector<std::string> passes;
};

}  // namespace wavelane
