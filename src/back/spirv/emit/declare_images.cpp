#include <algorithm>

#include "back/spirv/emit/declarations.h"
#include "back/spirv/target.h"
#include "ir/math.h"
#include "texel/image_formats.h"

namespace wavelane::spirv {
namespace {

/// Those that Vulkan stores as Direct3D does, and those that hold any texel's bits.
constexpr Format kExactFormats[] = {Format::R32G32B32A32_FLOAT, Format::R32G32B32A32_UINT, Format::R32G32B32A32_SINT,
                                    Format::R32G32_FLOAT,       Format::R32G32_UINT,       Format::R32G32_SINT,
                                    Format::R32_FLOAT,          Format::R32_UINT,          Format::R32_SINT,
                                    Format::R16G16B16A16_UNORM, Format::R16G16_UNORM,      Format::R16_UNORM,
                                    Format::R16_UINT,           Format::R10G10B10A2_UNORM, Format::R8G8B8A8_UNORM,
                                    Format::R8G8_UNORM,         Format::R8_UNORM,          Format::R8_UINT};

ScalarType sampledScalar(ScalarType declared, Format format) {
  const ir::Type type = ir::typeOf(declared);
  if (type == ir::Type::I64) return ScalarType::UInt64;
  const Encoding encoding = format != Format::Unknown      ? formatInfo(format).encoding
                            : isFloat(type)                ? Encoding::Float
                            : ir::math::isSigned(declared) ? Encoding::SInt
                                                           : Encoding::UInt;
  if (encoding == Encoding::SInt) return ScalarType::Int32;
  return encoding == Encoding::UInt ? ScalarType::UInt32 : ScalarType::Float32;
}

spv::ImageFormat storageFormat(Assembler& out, ScalarType scalar, Format format, bool hasAtomics) {
  if (scalar == ScalarType::UInt64) return spv::ImageFormatR64ui;
  if (hasAtomics && scalar == ScalarType::Float32) return spv::ImageFormatR32f;
  if (hasAtomics) return scalar == ScalarType::Int32 ? spv::ImageFormatR32i : spv::ImageFormatR32ui;
  const auto* match = std::ranges::find(texel::kImageFormats, format, &texel::ImageFormat::format);
  if (match == std::end(texel::kImageFormats)) return spv::ImageFormatUnknown;
  if (match->extended) out.need(spv::CapabilityStorageImageExtendedFormats);
  return match->inSpirv;
}

spv::Dim shape(Assembler& out, const ResourceInfo& resource, ImageType& type) {
  using enum ResourceKind;
  const ResourceKind kind = resource.kind;
  type.layered = kind == Texture1DArray || kind == Texture2DArray || kind == TextureCubeArray;
  type.cube = kind == TextureCube || kind == TextureCubeArray;
  type.dimensions = kind <= Texture1DArray ? 1 : kind == Texture3D ? 3 : 2;
  type.hasMips = kind != TypedBuffer && !resource.writable;
  if (kind == TypedBuffer) {
    out.need(resource.writable ? spv::CapabilityImageBuffer : spv::CapabilitySampledBuffer);
    return spv::DimBuffer;
  }
  if (type.dimensions == 1) out.need(resource.writable ? spv::CapabilityImage1D : spv::CapabilitySampled1D);
  if (kind == TextureCubeArray) out.need(spv::CapabilitySampledCubeArray);
  return type.cube ? spv::DimCube : std::array{spv::Dim1D, spv::Dim2D, spv::Dim3D}[type.dimensions - 1];
}

}  // namespace

bool hasImageFormat(Format format) { return std::ranges::count(kExactFormats, format) != 0; }

ImageType declareImage(Assembler& out, const ResourceInfo& resource, Format format, bool hasAtomics) {
  ImageType type{.scalar = sampledScalar(resource.element.scalar, format)};
  if (type.scalar == ScalarType::UInt64) {
    out.needExtension("SPV_EXT_shader_image_int64");
    out.need(spv::CapabilityInt64ImageEXT);
  }
  const bool isDeclared = format != Format::Unknown && format == resource.format;
  const Format named = isDeclared || hasImageFormat(format) ? format : Format::Unknown;
  if (resource.writable || (isDeclared && resource.kind == ResourceKind::TypedBuffer))
    type.format = storageFormat(out, type.scalar, named, hasAtomics);
  const spv::Dim dim = shape(out, resource, type);
  constexpr uint32_t kMaybeDepth = 2;
  type.id = out.type(spv::OpTypeImage, {out.type(type.scalar), dim, kMaybeDepth, type.layered ? 1U : 0U, 0,
                                        resource.writable ? 2U : 1U, type.format});
  return type;
}

}  // namespace wavelane::spirv
