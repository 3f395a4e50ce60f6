// The types of a module's resources.
#pragma once

#include <optional>

#include "back/spirv/emit/assembler.h"
#include "support/rounding.h"
#include "wavelane/data.h"
#include "wavelane/format.h"

namespace wavelane::spirv {

inline constexpr uint32_t kRowBytes = 16;

/// A constant buffer's declared size in whole rows. Past it a shader reads 0.
inline uint32_t constantBytes(const ResourceInfo& resource) {
  return std::max(constantBufferBytes(resource.element), kRowBytes);
}

/// Whether Vulkan has it as a uniform buffer, whose arrays and structs take whole rows.
inline bool isUniformBuffer(const ResourceInfo& resource) {
  return resource.kind == ResourceKind::ConstantBuffer && !resource.pushConstant && !resource.textureBuffer;
}

/// A buffer's struct or element, with the source's names and offsets, in a form that Vulkan accepts, if it has one.
/// With `scalarLayout`, the driver is taken to have scalarBlockLayout.
std::optional<DataType> inStandardLayout(const ResourceInfo& resource, bool scalarLayout);
/// `element` is in the standard layout.
Id declareBlock(Assembler& out, const ResourceInfo& resource, const DataType& element);
/// A block of one array, with a length of 0 for a run-time array.
Id declareArrayBlock(Assembler& out, Id element, uint32_t stride, uint32_t length);

/// A scalar or a vector in the struct or the element of a buffer that declareBlock has declared.
struct Leaf {
  Words path;  ///< Literal indices.
  ScalarType scalar = ScalarType::UInt32;
  uint32_t components = 1;
  uint32_t component = 0;  ///< The one at the offset.
};

/// Nothing where no scalar starts at the offset.
std::optional<Leaf> findLeaf(const DataType& type, uint32_t offset);

struct ImageType {
  Id id = 0;
  ScalarType scalar = ScalarType::Float32;
  spv::ImageFormat format = spv::ImageFormatUnknown;
  unsigned dimensions = 2;  ///< Of its size, without layers.
  bool layered = false;
  bool cube = false;
  bool hasMips = false;
};

/// With Unknown for the view's format, a storage image needs one only for atomics.
ImageType declareImage(Assembler& out, const ResourceInfo& resource, Format format, bool hasAtomics);

}  // namespace wavelane::spirv
