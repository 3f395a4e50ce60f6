// What shaders see of images, on both devices.
#include <cstring>

#include "driver/images.h"

namespace wavelane::driver_test {
namespace {

using testing::ElementsAre;

constexpr VkImageUsageFlags kBothUses = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT;
constexpr VkSamplerAddressMode kClamp = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;

class ImageShaders : public testing::TestWithParam<std::string> {
 protected:
  /// A copy to a depth image needs a queue that has the graphics bit.
  ImageApplication app{
      {.environment = {{"WAVELANE_DRIVER_DEVICE", GetParam()}, {"WAVELANE_POSE_AS_GPU", "1"}}, .robust = true}};
};

TEST_P(ImageShaders, ReadPackedFormatsInVulkansOrder) {
  const std::pair<VkFormat, uint16_t> cases[] = {
      {VK_FORMAT_R4G4B4A4_UNORM_PACK16, 0xF00F}, {VK_FORMAT_B4G4R4A4_UNORM_PACK16, 0x00FF},
      {VK_FORMAT_A4R4G4B4_UNORM_PACK16, 0xFF00}, {VK_FORMAT_A4B4G4R4_UNORM_PACK16, 0xF00F},
      {VK_FORMAT_R5G6B5_UNORM_PACK16, 0xF800},   {VK_FORMAT_B5G6R5_UNORM_PACK16, 0x001F},
      {VK_FORMAT_R5G5B5A1_UNORM_PACK16, 0xF801}, {VK_FORMAT_B5G5R5A1_UNORM_PACK16, 0x003F},
      {VK_FORMAT_A1R5G5B5_UNORM_PACK16, 0xFC00}, {VK_FORMAT_R10X6_UNORM_PACK16, 0xFFC0}};
  Binding reds = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER};
  for (const auto& [format, bits] : cases) {
    const Image image = app.image({format});
    app.upload<uint16_t>(image, {bits});
    reds.images.push_back({app.sampler(), app.view(image), kLayout});
    reds.images.emplace_back();
  }
  EXPECT_THAT(app.compute(R"(layout(local_size_x = 10) in;
      layout(binding = 1) uniform sampler2D reds[];
      void main() {
        const uint i = gl_LocalInvocationIndex;
        results[i] = textureLod(reds[nonuniformEXT(2 * i)], vec2(0.5), 0);
      })",
                          {reds}, 10),
              areNear(std::vector<Rgba>(10, {1, 0, 0, 1})));
}

TEST_P(ImageShaders, ReadALongArrayWithGapsAndMixedFormats) {
  const Image bytes = app.image({VK_FORMAT_R8_UNORM, {2, 1, 1}});
  const Image floats = app.image({VK_FORMAT_R32_SFLOAT, {2, 1, 1}});
  app.upload(bytes, {0, 102});
  app.upload<float>(floats, {6, 8});
  const VkSampler smooth = app.sampler({.magFilter = VK_FILTER_LINEAR});
  Binding all = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, std::vector<VkDescriptorImageInfo>(60)};
  all.images[0] = {smooth, app.view(floats), kLayout};
  all.images[10] = {app.sampler(), app.view(bytes), kLayout};
  all.images[20] = {smooth, app.view(bytes), kLayout};
  all.images[30] = {app.sampler(), app.view(floats), kLayout};
  EXPECT_THAT(app.compute(R"(layout(local_size_x = 4) in;
      layout(binding = 1) uniform sampler2D all[];
      void main() {
        const uint i = gl_LocalInvocationIndex;
        results[0][i] = textureLod(all[nonuniformEXT(10 * i)], vec2(0.5), 0).r;
        results[1][i] = texelFetch(all[30], ivec2(i % 2, 0), 0).r;
      })",
                          {all}, 2),
              areNear({{7, 0.4F, 0.2F, 8}, {6, 8, 6, 8}}));
}

TEST_P(ImageShaders, SeeAViewsMipsLayersFormatAndSwizzle) {
  const Image image =
      app.image({VK_FORMAT_R32_UINT, {4, 2, 1}, VK_IMAGE_TYPE_2D, 3, 3, VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT});
  app.upload<uint32_t>(image, {0, 0, 0, 0, 0x04030201, 0x08070605}, {kColour, 1, 0, 3});
  app.upload<uint32_t>(image, {0, 0x0C0B0A09, 0}, {kColour, 2, 0, 3});
  const VkImageView view =
      app.view(image, {VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                       VK_FORMAT_R8G8B8A8_UINT,
                       {kColour, 1, 2, 1, 2},
                       {VK_COMPONENT_SWIZZLE_A, {}, VK_COMPONENT_SWIZZLE_ONE, VK_COMPONENT_SWIZZLE_R}});
  EXPECT_THAT(app.compute(R"(layout(binding = 1) uniform usampler2DArray t;
      void main() {
        results[0] = vec4(textureSize(t, 0), textureQueryLevels(t));
        results[1] = texelFetch(t, ivec3(1, 0, 1), 0);
        results[2] = texelFetch(t, ivec3(0, 0, 0), 1);
        results[3] = texelFetch(t, ivec3(0, 0, 2), 0);
        results[4] = textureGather(t, vec3(0.5, 0.5, 1), 3);
      })",
                          {sampled(view, app.sampler())}, 5),
              areNear({{2, 1, 2, 2}, {8, 6, 1, 5}, {12, 10, 1, 9}, {0, 0, 1, 0}, {1, 5, 5, 1}}));
}

TEST_P(ImageShaders, WriteSlicesOfAVolumeAndPlanesOfAVideoFrame) {
  const Image volume = app.image({.format = VK_FORMAT_R8_UINT,
                                  .extent = {1, 1, 3},
                                  .type = VK_IMAGE_TYPE_3D,
                                  .flags = VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT,
                                  .usage = kBothUses});
  const Image frame = app.image({.format = VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM,
                                 .extent = {4, 2, 1},
                                 .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT,
                                 .usage = VK_IMAGE_USAGE_STORAGE_BIT});
  const VkImageSubresourceLayers lastPlane = {VK_IMAGE_ASPECT_PLANE_2_BIT, 0, 0, 1};
  app.upload(volume, {1, 2, 3});
  app.upload(frame, {4, 5}, lastPlane, {2, 1, 1});
  const VkImageView plane = app.view(frame, {.format = VK_FORMAT_R8_UINT, .part = {lastPlane.aspectMask, 0, 1, 0, 1}});
  EXPECT_THAT(app.compute(R"(layout(binding = 1, r8ui) uniform uimage2D slice;
      layout(binding = 2) uniform uimage2D plane;
      void main() {
        results[0] = vec4(imageSize(plane), imageLoad(slice, ivec2(0)).r, imageLoad(plane, ivec2(0)).r);
        imageStore(slice, ivec2(0), uvec4(20));
        imageStore(plane, ivec2(1, 0), uvec4(50));
      })",
                          {stored(app.view(volume, {.part = {kColour, 0, 1, 1, 1}})), stored(plane)}, 1),
              areNear({{2, 1, 2, 4}}));
  EXPECT_THAT(app.download(volume, 3), ElementsAre(1, 20, 3));
  EXPECT_THAT(app.download(frame, 2, lastPlane, {2, 1, 1}), ElementsAre(4, 50));
}

TEST_P(ImageShaders, SampleAsTheSamplerSays) {
  const Image image = app.image({VK_FORMAT_R32_SFLOAT, {4, 1, 1}, VK_IMAGE_TYPE_2D, 3});
  app.upload<float>(image, {10, 20, 40, 80});
  app.upload<float>(image, {100, 200}, {kColour, 1, 0, 1});
  app.upload<float>(image, {1000}, {kColour, 2, 0, 1});
  const VkImageView firstMip = app.view(image, {.part = {kColour, 0, 1, 0, 1}});
  const VkSamplerReductionModeCreateInfo greatest{VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO, nullptr,
                                                  VK_SAMPLER_REDUCTION_MODE_MAX};
  constexpr VkFilter kLinear = VK_FILTER_LINEAR;
  const std::vector bindings = {
      sampled(firstMip, app.sampler({.magFilter = kLinear,
                                     .minFilter = kLinear,
                                     .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                                     .addressModeV = kClamp,
                                     .borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE,
                                     .unnormalizedCoordinates = VK_TRUE})),
      sampled(firstMip, app.sampler({.addressModeU = VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE})),
      sampled(firstMip, app.sampler({.pNext = &greatest, .magFilter = kLinear, .minFilter = kLinear})),
      sampled(app.view(image),
              app.sampler(
                  {.mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR, .mipLodBias = 0.5F, .minLod = 0.25F, .maxLod = 1.5F}))};
  EXPECT_THAT(app.compute(R"(layout(binding = 1) uniform sampler2D inTexels;
      layout(binding = 2) uniform sampler2D mirrored;
      layout(binding = 3) uniform sampler2D greatest;
      layout(binding = 4) uniform sampler2D biased;
      #define AT(t, u, level) textureLod(t, vec2(u, 0.5), level).r
      void main() {
        results[0] = vec4(AT(inTexels, 1.75, 0), AT(inTexels, 3.5, 0), AT(inTexels, 4, 0), AT(inTexels, -3, 0));
        results[1] = vec4(AT(mirrored, -0.3, 0), AT(mirrored, -7, 0), AT(greatest, 0.4, 0), AT(greatest, 0.1, 0));
        results[2] = vec4(AT(biased, 0, -2), AT(biased, 0, 0), AT(biased, 0, 0.5), AT(biased, 0, 5));
      })",
                          bindings, 3),
              areNear({{25, 80, 40.5F, 1}, {20, 80, 40, 80}, {32.5F, 55, 100, 550}}));
}

TEST_P(ImageShaders, SeeABorderInTheChannelsOfTheirFormat) {
  const auto bordered = [&](VkFormat format, VkBorderColor colour, const VkClearColorValue& value) {
    const VkSamplerCustomBorderColorCreateInfoEXT custom{VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT,
                                                         nullptr, value, format};
    return sampled(app.view(app.image({format})), app.sampler({.pNext = &custom,
                                                               .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                                                               .borderColor = colour}));
  };
  const std::vector bindings = {
      bordered(VK_FORMAT_R16G16_SFLOAT, VK_BORDER_COLOR_FLOAT_CUSTOM_EXT, {.float32 = {-2, 0.5F, 7, 8}}),
      bordered(VK_FORMAT_R8G8B8A8_SINT, VK_BORDER_COLOR_INT_CUSTOM_EXT, {.int32 = {-3, 4, 5, 6}}),
      bordered(VK_FORMAT_R32_UINT, VK_BORDER_COLOR_INT_CUSTOM_EXT, {.uint32 = {UINT32_MAX}}),
      bordered(VK_FORMAT_B4G4R4A4_UNORM_PACK16, VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK, {})};
  EXPECT_THAT(app.compute(R"(layout(binding = 1) uniform sampler2D halves;
      layout(binding = 2) uniform isampler2D bytes;
      layout(binding = 3) uniform usampler2D words;
      layout(binding = 4) uniform sampler2D nibbles;
      void main() {
        const vec2 outside = vec2(2, 0.5);
        results[0] = textureLod(halves, outside, 0);
        results[1] = textureLod(bytes, outside, 0);
        results[2] = textureLod(words, outside, 0) & 0xFF;
        results[3] = textureLod(nibbles, outside, 0);
      })",
                          bindings, 4),
              areNear({{-2, 0.5F, 0, 1}, {-3, 4, 5, 6}, {255, 0, 0, 1}, {0, 0, 0, 1}}));
}

TEST_P(ImageShaders, CompareDepthsAndSampleWithOneArrayOfSamplers) {
  constexpr VkImageAspectFlags kDepth = VK_IMAGE_ASPECT_DEPTH_BIT;
  const Image depths = app.image({.format = VK_FORMAT_D16_UNORM, .extent = {2, 1, 1}, .aspects = kDepth});
  app.upload<uint16_t>(depths, {0x3333, 0xCCCC}, {kDepth, 0, 0, 1});
  const VkSampler less =
      app.sampler({.magFilter = VK_FILTER_LINEAR, .compareEnable = VK_TRUE, .compareOp = VK_COMPARE_OP_LESS});
  const std::vector<Binding> bindings = {
      {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, {{{}, app.view(depths, {.part = {kDepth, 0, 1, 0, 1}}), kLayout}}},
      {VK_DESCRIPTOR_TYPE_SAMPLER, {{less}, {app.sampler()}}}};
  EXPECT_THAT(app.compute(R"(layout(binding = 1) uniform texture2D depths;
      layout(binding = 2) uniform sampler samplers[2];
      void main() {
        results[0] = vec4(textureLod(sampler2DShadow(depths, samplers[0]), vec3(0.375, 0.5, 0.5), 0));
        results[1] = textureLod(sampler2D(depths, samplers[1]), vec2(0.75), 0);
      })",
                          bindings, 2),
              areNear({{0.25F, 0.25F, 0.25F, 0.25F}, {0.8F, 0, 0, 1}}));
}

TEST_P(ImageShaders, SeeEachWriteToACompressedImage) {
  const Image image =
      app.image({.format = VK_FORMAT_BC1_RGB_UNORM_BLOCK,
                 .extent = {4, 4, 1},
                 .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT |
                          VK_IMAGE_CREATE_EXTENDED_USAGE_BIT,
                 .tiling = VK_IMAGE_TILING_LINEAR,
                 .usage = kBothUses});
  const VkImageViewUsageCreateInfo onlySampled{VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, nullptr,
                                               VK_IMAGE_USAGE_SAMPLED_BIT};
  const Binding texels = sampled(app.view(image, {.next = &onlySampled}), app.sampler());
  const auto corner = [&] {
    return app.compute(
        "layout(binding = 1) uniform sampler2D t; void main() { results[0] = texelFetch(t, ivec2(3), 0); }", {texels},
        1);
  };
  // Where each code is 0, a block has its first colour.
  app.upload<uint64_t>(image, {0xF800});
  EXPECT_THAT(corner(), areNear({{1, 0, 0, 1}}));
  const uint64_t green = 0x07E0;
  std::memcpy(image.data, &green, sizeof green);
  EXPECT_THAT(corner(), areNear({{0, 1, 0, 1}}));
  // With the colours in this order, code 3 would be transparent in a format that had alpha.
  app.compute(R"(layout(binding = 1, rg32ui) uniform uimage2D blocks;
      void main() { imageStore(blocks, ivec2(0), uvec4(0xFFFF001F, 0xFFFFFFFF, 0, 0)); })",
              {stored(app.view(image, {.format = VK_FORMAT_R32G32_UINT, .part = {kColour, 0, 1, 0, 1}}))}, 1);
  EXPECT_THAT(corner(), areNear({{0, 0, 0, 1}}));
}

TEST_P(ImageShaders, ConvertYcbcr) {
  const Image frame = app.image({VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16, {4, 2, 1}});
  const auto uploadCodes = [&](std::vector<uint16_t> codes, VkImageAspectFlags plane, VkExtent3D extent) {
    for (uint16_t& code : codes) code <<= 6;
    app.upload(frame, codes, {plane, 0, 0, 1}, extent);
  };
  const auto bindingFor = [&](VkSamplerYcbcrModelConversion model, VkChromaLocation location, VkFilter filter) {
    const VkSamplerYcbcrConversionInfo conversion = {
        VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO, nullptr,
        app.make(vkCreateSamplerYcbcrConversion, vkDestroySamplerYcbcrConversion,
                 {VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO,
                  nullptr,
                  frame.format,
                  model,
                  VK_SAMPLER_YCBCR_RANGE_ITU_NARROW,
                  {},
                  location,
                  location,
                  filter})};
    Binding binding = sampled(
        app.view(frame, {.next = &conversion}),
        app.sampler({.pNext = &conversion, .addressModeU = kClamp, .addressModeV = kClamp, .addressModeW = kClamp}));
    binding.isImmutable = true;
    return binding;
  };
  const auto firstRow = [&](const Binding& binding) {
    return app.compute(R"(layout(binding = 1) uniform sampler2D t;
        void main() { for (int x = 0; x < 4; ++x) results[x] = textureLod(t, vec2((x + 0.5) / 4, 0.25), 0); })",
                       {binding}, 4);
  };
  // Black, white, and twice the red of ITU-R BT.709's colour bars.
  uploadCodes({64, 940, 250, 250, 0, 0, 0, 0}, VK_IMAGE_ASPECT_PLANE_0_BIT, {4, 2, 1});
  uploadCodes({512, 512, 409, 960}, VK_IMAGE_ASPECT_PLANE_1_BIT, {2, 1, 1});
  const Binding colours =
      bindingFor(VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_709, VK_CHROMA_LOCATION_MIDPOINT, VK_FILTER_NEAREST);
  EXPECT_THAT(firstRow(colours), areNear({{0, 0, 0, 1}, {1, 1, 1, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}}, 2e-3F));

  uploadCodes({64, 64, 64, 64, 0, 0, 0, 0}, VK_IMAGE_ASPECT_PLANE_0_BIT, {4, 2, 1});
  uploadCodes({512, 512, 512, 960}, VK_IMAGE_ASPECT_PLANE_1_BIT, {2, 1, 1});
  EXPECT_THAT(firstRow(colours),
              areNear({{0, 0, 0, 1}, {0, 0, 0, 1}, {0.7874F, -0.2341F, 0, 1}, {0.7874F, -0.2341F, 0, 1}}, 1e-4F));
  constexpr auto kUnconverted = VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_IDENTITY;
  EXPECT_THAT(firstRow(bindingFor(kUnconverted, VK_CHROMA_LOCATION_COSITED_EVEN, VK_FILTER_LINEAR)),
              areNear({{0, 0, 0, 1}, {0.25F, 0, 0, 1}, {0.5F, 0, 0, 1}, {0.5F, 0, 0, 1}}));
  EXPECT_THAT(firstRow(bindingFor(kUnconverted, VK_CHROMA_LOCATION_MIDPOINT, VK_FILTER_LINEAR)),
              areNear({{0, 0, 0, 1}, {0.125F, 0, 0, 1}, {0.375F, 0, 0, 1}, {0.5F, 0, 0, 1}}));
}

TEST_P(ImageShaders, ReadWideTexelsAndNullImages) {
  const Image wide = app.image({.format = VK_FORMAT_R64_UINT, .usage = kBothUses});
  app.upload<uint64_t>(wide, {uint64_t{7} << 32});
  const VkSampler sampler = app.sampler();
  EXPECT_THAT(
      app.compute(
          R"(layout(binding = 1, r64ui) uniform u64image2D wide;
      layout(binding = 2, r64ui) uniform u64image2D absentWide;
      layout(binding = 3) uniform sampler2D absent;
      void main() {
        results[0] = vec4(imageLoad(wide, ivec2(0)) >> u64vec4(32, 0, 0, 0));
        results[1] = vec4(imageLoad(absentWide, ivec2(0)));
        results[2] = textureLod(absent, vec2(0.5), 0);
      })",
          {stored(app.view(wide)), {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, {{sampler}}}, sampled(VK_NULL_HANDLE, sampler)},
          3),
      areNear({{7, 0, 0, 1}, {0, 0, 0, 0}, {0, 0, 0, 0}}));
}

TEST_P(ImageShaders, UseTexelBuffers) {
  const Buffer bytes =
      app.bufferOf<uint8_t>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24});
  const auto viewOf = [&](VkFormat format, VkDeviceSize offset, VkDeviceSize range) {
    return app.make(vkCreateBufferView, vkDestroyBufferView,
                    {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, bytes.handle, format, offset, range});
  };
  const std::vector<Binding> bindings = {
      {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, {}, viewOf(VK_FORMAT_R8G8_UINT, 16, VK_WHOLE_SIZE)},
      {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, {}, viewOf(VK_FORMAT_R32_UINT, 0, 4)},
      {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, {}, VK_NULL_HANDLE}};
  EXPECT_THAT(app.compute(R"(layout(binding = 1) uniform usamplerBuffer pairs;
      layout(binding = 2, r32ui) uniform uimageBuffer words;
      layout(binding = 3) uniform samplerBuffer absent;
      void main() {
        results[0] = texelFetch(pairs, 1);
        results[1] = texelFetch(pairs, 4);
        results[2] = vec4(textureSize(pairs), imageSize(words), textureSize(absent), texelFetch(absent, 0).r);
        imageAtomicAdd(words, 0, 0x100);
        imageStore(words, 1, uvec4(0));
      })",
                          bindings, 3),
              areNear({{19, 20, 0, 1}, {0, 0, 0, 1}, {4, 1, 0, 0}}));
  EXPECT_EQ(bytes.read()[0], 0x04030301);
  EXPECT_EQ(bytes.read()[1], 0x08070605);
}

TEST_P(ImageShaders, UseAtomicsOnSomeOfAMixedArray) {
  const Image counts = app.image({.format = VK_FORMAT_R32_UINT, .usage = kBothUses});
  const Image bytes = app.image({.format = VK_FORMAT_R8_UINT, .extent = {4, 1, 1}, .usage = kBothUses});
  app.upload<uint32_t>(counts, {5});
  app.upload(bytes, {1, 2, 3, 4});
  const Binding all = {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                       {{{}, app.view(bytes), kLayout}, {{}, app.view(counts), kLayout}}};
  app.compute(R"(layout(local_size_x = 8) in;
      layout(binding = 1, r32ui) uniform uimage2D counts[];
      layout(binding = 1, r8ui) uniform uimage2D bytes[];
      void main() {
        const uint first = gl_WorkGroupID.x;
        imageAtomicAdd(counts[first + 1], ivec2(0), imageLoad(bytes[first], ivec2(gl_LocalInvocationIndex, 0)).r);
      })",
              {all}, 1);
  EXPECT_THAT(app.download<uint32_t>(counts, 1), ElementsAre(15));
}

INSTANTIATE_TEST_SUITE_P(Devices, ImageShaders, testing::Values("cpu", "check"),
                         [](const auto& info) { return info.param; });

TEST(WrongImageShaders, AnAtomicOnSmallerTexelsReachesNothing) {
  ImageApplication app({.validates = false});
  const Image bytes = app.image({.format = VK_FORMAT_R8_UINT, .extent = {64, 1, 1}, .usage = kBothUses});
  app.upload(bytes, std::vector<uint8_t>(64));
  const Binding all = {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, {{{}, app.view(bytes), kLayout}, {}}};
  app.compute(R"(layout(local_size_x = 64) in;
      layout(binding = 1, r32ui) uniform uimage2D counts[2];
      void main() { imageAtomicAdd(counts[gl_WorkGroupID.x], ivec2(gl_LocalInvocationIndex, 0), 1); })",
              {all}, 1);
  EXPECT_THAT(app.download(bytes, 64), testing::Each(0));
}

}  // namespace
}  // namespace wavelane::driver_test
