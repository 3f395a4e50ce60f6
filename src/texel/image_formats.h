// The formats that a storage image can be declared with, in GLSL, in HLSL's `[[vk::image_format]]` and in SPIR-V.
#pragma once

#include <spirv/unified1/spirv.hpp>
#include <string_view>

#include "wavelane/format.h"

namespace wavelane::texel {

struct ImageFormat {
  std::string_view name;
  Format format;
  spv::ImageFormat inSpirv;
  bool extended = true;  ///< It needs the capability StorageImageExtendedFormats.
};

/// Without the two of 64 bits, which follow from a texel's type.
inline constexpr ImageFormat kImageFormats[] = {
    {"rgba32f", Format::R32G32B32A32_FLOAT, spv::ImageFormatRgba32f, false},
    {"rgba32i", Format::R32G32B32A32_SINT, spv::ImageFormatRgba32i, false},
    {"rgba32ui", Format::R32G32B32A32_UINT, spv::ImageFormatRgba32ui, false},
    {"rg32f", Format::R32G32_FLOAT, spv::ImageFormatRg32f},
    {"rg32i", Format::R32G32_SINT, spv::ImageFormatRg32i},
    {"rg32ui", Format::R32G32_UINT, spv::ImageFormatRg32ui},
    {"r32f", Format::R32_FLOAT, spv::ImageFormatR32f, false},
    {"r32i", Format::R32_SINT, spv::ImageFormatR32i, false},
    {"r32ui", Format::R32_UINT, spv::ImageFormatR32ui, false},
    {"rgba16f", Format::R16G16B16A16_FLOAT, spv::ImageFormatRgba16f, false},
    {"rgba16", Format::R16G16B16A16_UNORM, spv::ImageFormatRgba16},
    {"rgba16snorm", Format::R16G16B16A16_SNORM, spv::ImageFormatRgba16Snorm},
    {"rgba16i", Format::R16G16B16A16_SINT, spv::ImageFormatRgba16i, false},
    {"rgba16ui", Format::R16G16B16A16_UINT, spv::ImageFormatRgba16ui, false},
    {"rg16f", Format::R16G16_FLOAT, spv::ImageFormatRg16f},
    {"rg16", Format::R16G16_UNORM, spv::ImageFormatRg16},
    {"rg16snorm", Format::R16G16_SNORM, spv::ImageFormatRg16Snorm},
    {"rg16i", Format::R16G16_SINT, spv::ImageFormatRg16i},
    {"rg16ui", Format::R16G16_UINT, spv::ImageFormatRg16ui},
    {"r16f", Format::R16_FLOAT, spv::ImageFormatR16f},
    {"r16", Format::R16_UNORM, spv::ImageFormatR16},
    {"r16snorm", Format::R16_SNORM, spv::ImageFormatR16Snorm},
    {"r16i", Format::R16_SINT, spv::ImageFormatR16i},
    {"r16ui", Format::R16_UINT, spv::ImageFormatR16ui},
    {"rgba8", Format::R8G8B8A8_UNORM, spv::ImageFormatRgba8, false},
    {"rgba8snorm", Format::R8G8B8A8_SNORM, spv::ImageFormatRgba8Snorm, false},
    {"rgba8i", Format::R8G8B8A8_SINT, spv::ImageFormatRgba8i, false},
    {"rgba8ui", Format::R8G8B8A8_UINT, spv::ImageFormatRgba8ui, false},
    {"rg8", Format::R8G8_UNORM, spv::ImageFormatRg8},
    {"rg8snorm", Format::R8G8_SNORM, spv::ImageFormatRg8Snorm},
    {"rg8i", Format::R8G8_SINT, spv::ImageFormatRg8i},
    {"rg8ui", Format::R8G8_UINT, spv::ImageFormatRg8ui},
    {"r8", Format::R8_UNORM, spv::ImageFormatR8},
    {"r8snorm", Format::R8_SNORM, spv::ImageFormatR8Snorm},
    {"r8i", Format::R8_SINT, spv::ImageFormatR8i},
    {"r8ui", Format::R8_UINT, spv::ImageFormatR8ui},
    {"rgb10a2", Format::R10G10B10A2_UNORM, spv::ImageFormatRgb10A2},
    {"rgb10a2ui", Format::R10G10B10A2_UINT, spv::ImageFormatRgb10a2ui},
    {"r11g11b10f", Format::R11G11B10_FLOAT, spv::ImageFormatR11fG11fB10f},
};

}  // namespace wavelane::texel
