// Formats, the place of images in memory, and the commands that write them.
#include <algorithm>
#include <numeric>

#include "driver/images.h"

namespace wavelane::driver_test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr VkImageAspectFlags kDepth = VK_IMAGE_ASPECT_DEPTH_BIT;
constexpr VkImageAspectFlags kStencil = VK_IMAGE_ASPECT_STENCIL_BIT;

/// Blits and some clears need a queue that has the graphics bit.
const Options kPosed = {.environment = {{"WAVELANE_POSE_AS_GPU", "1"}}};

template <class T = uint8_t>
std::vector<T> counting(size_t count) {
  std::vector<T> numbers(count);
  std::iota(numbers.begin(), numbers.end(), T{0});
  return numbers;
}

TEST(ImageFormats, HaveWhatVulkanRequires) {
  const Application app;
  const auto expectAll = [&](VkFormatFeatureFlags image, VkFormatFeatureFlags buffer,
                             const std::vector<VkFormat>& formats) {
    for (const VkFormat format : formats) {
      VkFormatProperties properties;
      vkGetPhysicalDeviceFormatProperties(app.physical, format, &properties);
      EXPECT_EQ(properties.optimalTilingFeatures & image, image) << format;
      EXPECT_EQ(properties.bufferFeatures & buffer, buffer) << format;
    }
  };
  constexpr VkFormatFeatureFlags kRead = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_BLIT_SRC_BIT |
                                         VK_FORMAT_FEATURE_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
  std::vector filtered = {
      VK_FORMAT_B4G4R4A4_UNORM_PACK16,  VK_FORMAT_R5G6B5_UNORM_PACK16, VK_FORMAT_A1R5G5B5_UNORM_PACK16,
      VK_FORMAT_R8G8B8A8_SRGB,          VK_FORMAT_B8G8R8A8_SRGB,       VK_FORMAT_A8B8G8R8_SRGB_PACK32,
      VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, VK_FORMAT_D16_UNORM,           VK_FORMAT_D32_SFLOAT};
  for (int format = VK_FORMAT_BC1_RGB_UNORM_BLOCK; format <= VK_FORMAT_BC7_SRGB_BLOCK; ++format)
    filtered.push_back(static_cast<VkFormat>(format));
  expectAll(kRead | VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT, 0, filtered);
  expectAll(kRead | VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT,
            VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT | VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT,
            {VK_FORMAT_R8_SNORM, VK_FORMAT_R8G8_UINT, VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_A8B8G8R8_SINT_PACK32,
             VK_FORMAT_A2B10G10R10_UINT_PACK32, VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R32G32_SINT,
             VK_FORMAT_B10G11R11_UFLOAT_PACK32});
  expectAll(VK_FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT, VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT,
            {VK_FORMAT_R32_UINT, VK_FORMAT_R32_SINT});
}

TEST(ImageFormats, RefuseWhatCannotWork) {
  const Application app;
  const auto ask = [&](VkFormat format, VkImageUsageFlags usage, VkImageCreateFlags flags = 0) {
    VkImageFormatProperties properties;
    return vkGetPhysicalDeviceImageFormatProperties(app.physical, format, VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL,
                                                    usage, flags, &properties);
  };
  EXPECT_EQ(ask(VK_FORMAT_ASTC_4x4_UNORM_BLOCK, VK_IMAGE_USAGE_SAMPLED_BIT), VK_ERROR_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(ask(VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT), VK_ERROR_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(ask(VK_FORMAT_R8G8B8A8_SRGB, VK_IMAGE_USAGE_STORAGE_BIT), VK_ERROR_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(ask(VK_FORMAT_R8G8B8A8_SRGB, VK_IMAGE_USAGE_STORAGE_BIT,
                VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT),
            VK_SUCCESS);
}

TEST(ImageMemory, ALinearImageIsWhereItsLayoutSays) {
  ImageApplication app;
  const Image image = app.image({VK_FORMAT_R16_UINT, {6, 4, 1}, VK_IMAGE_TYPE_2D, 2, 3, 0, VK_IMAGE_TILING_LINEAR});
  app.upload(image, counting<uint16_t>(12), {kColour, 1, 1, 2});
  const VkImageSubresource last = {kColour, 1, 2};
  VkSubresourceLayout layout;
  vkGetImageSubresourceLayout(app.device, image.handle, &last, &layout);
  const auto at = [&](size_t x, size_t y) { return image.data[layout.offset + y * layout.rowPitch + 2 * x]; };
  EXPECT_EQ(at(0, 0), std::byte{6});
  EXPECT_EQ(at(2, 1), std::byte{11});

  const VkImageCreateInfo info = image.info();
  const VkDeviceImageMemoryRequirements question{VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS, nullptr, &info};
  VkMemoryRequirements2 answer{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
  vkGetDeviceImageMemoryRequirements(app.device, &question, &answer);
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(app.device, image.handle, &needs);
  EXPECT_EQ(answer.memoryRequirements.size, needs.size);
  EXPECT_LE(layout.offset + layout.size, needs.size);
}

TEST(ImageMemory, ADisjointPlaneAliasesAnImageOfItsFormat) {
  ImageApplication app;
  // A row of 1024 bytes is padded.
  const Image chroma =
      app.image({.format = VK_FORMAT_R8G8_UNORM, .extent = {512, 2, 1}, .flags = VK_IMAGE_CREATE_ALIAS_BIT});
  Image video{{.format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM,
               .extent = {1024, 4, 1},
               .flags = VK_IMAGE_CREATE_ALIAS_BIT | VK_IMAGE_CREATE_DISJOINT_BIT}};
  video.handle = app.make(vkCreateImage, vkDestroyImage, video.info());
  const auto bytesOf = [&](VkImageAspectFlagBits aspect) {
    const VkImagePlaneMemoryRequirementsInfo plane{VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO, nullptr,
                                                   aspect};
    const VkImageMemoryRequirementsInfo2 info{VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2, &plane, video.handle};
    VkMemoryRequirements2 needs{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    vkGetImageMemoryRequirements2(app.device, &info, &needs);
    return needs.memoryRequirements.size;
  };
  EXPECT_LT(bytesOf(VK_IMAGE_ASPECT_PLANE_1_BIT), bytesOf(VK_IMAGE_ASPECT_PLANE_0_BIT));
  const VkBindImagePlaneMemoryInfo planes[] = {
      {VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO, nullptr, VK_IMAGE_ASPECT_PLANE_0_BIT},
      {VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO, nullptr, VK_IMAGE_ASPECT_PLANE_1_BIT}};
  const VkBindImageMemoryInfo binds[] = {
      {VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, &planes[0], video.handle,
       app.allocate(bytesOf(VK_IMAGE_ASPECT_PLANE_0_BIT))},
      {VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, &planes[1], video.handle, chroma.memory, chroma.offset}};
  succeed(vkBindImageMemory2(app.device, 2, binds));
  app.enterLayout(video.handle);
  app.upload(video, counting<uint16_t>(1024), {VK_IMAGE_ASPECT_PLANE_1_BIT, 0, 0, 1}, {512, 2, 1});
  app.upload(video, std::vector<uint8_t>(4096, 9), {VK_IMAGE_ASPECT_PLANE_0_BIT, 0, 0, 1});
  EXPECT_EQ(app.download<uint16_t>(chroma, 1024), counting<uint16_t>(1024));
}

TEST(ImageCopies, FollowTheRowsAndSlicesOfABuffer) {
  ImageApplication app;
  const Image volume = app.image({VK_FORMAT_R8_UINT, {3, 2, 2}, VK_IMAGE_TYPE_3D});
  app.upload(volume, std::vector<uint8_t>(12, 99));
  // The buffer ends with the last texel, not with its row or slice.
  const Buffer bytes = app.bufferOf(counting(4 + 15 + 5 + 2));
  const VkBufferImageCopy2 box{VK_STRUCTURE_TYPE_BUFFER_IMAGE_COPY_2, nullptr, 4, 5, 3, kFirst, {1, 0, 0}, {2, 2, 2}};
  const VkCopyBufferToImageInfo2 in{
      VK_STRUCTURE_TYPE_COPY_BUFFER_TO_IMAGE_INFO_2, nullptr, bytes.handle, volume.handle, kLayout, 1, &box};
  app.transfer([&](VkCommandBuffer commands) { vkCmdCopyBufferToImage2(commands, &in); });
  EXPECT_THAT(app.download(volume, 12), ElementsAre(99, 4, 5, 99, 9, 10, 99, 19, 20, 99, 24, 25));

  const Buffer back = app.bufferOf(std::vector<uint8_t>(26));
  const VkCopyImageToBufferInfo2 out{
      VK_STRUCTURE_TYPE_COPY_IMAGE_TO_BUFFER_INFO_2, nullptr, volume.handle, kLayout, back.handle, 1, &box};
  app.transfer([&](VkCommandBuffer commands) { vkCmdCopyImageToBuffer2(commands, &out); });
  std::vector<uint8_t> expected(26);
  for (const uint8_t place : {4, 5, 9, 10, 19, 20, 24, 25}) expected[place] = place;
  EXPECT_EQ(back.read<uint8_t>(), expected);
}

TEST(ImageCopies, TakeLayersToSlicesAndBlocksToTexels) {
  ImageApplication app;
  // Its second mip is 5 x 3 texels, which is two blocks.
  const Image blocks = app.image({VK_FORMAT_BC1_RGB_UNORM_BLOCK, {10, 6, 1}, VK_IMAGE_TYPE_2D, 2, 2});
  const Image volume = app.image({VK_FORMAT_R32G32_UINT, {2, 1, 3}, VK_IMAGE_TYPE_3D});
  app.upload<uint64_t>(blocks, {1, 2, 3, 4}, {kColour, 1, 0, 2});
  app.upload(volume, std::vector<uint64_t>(6, 9));
  const VkImageCopy there = {{kColour, 1, 0, 2}, {}, kFirst, {0, 0, 1}, {5, 3, 2}};
  app.transfer([&](VkCommandBuffer commands) {
    vkCmdCopyImage(commands, blocks.handle, kLayout, volume.handle, kLayout, 1, &there);
  });
  EXPECT_THAT(app.download<uint64_t>(volume, 6), ElementsAre(9, 9, 1, 2, 3, 4));

  const VkImageCopy2 back = {VK_STRUCTURE_TYPE_IMAGE_COPY_2, nullptr, kFirst, {1, 0, 2}, kFirst, {4, 0, 0}, {1, 1, 1}};
  const VkCopyImageInfo2 info{
      VK_STRUCTURE_TYPE_COPY_IMAGE_INFO_2, nullptr, volume.handle, kLayout, blocks.handle, kLayout, 1, &back};
  app.upload(blocks, std::vector<uint64_t>(6, 7));
  app.transfer([&](VkCommandBuffer commands) { vkCmdCopyImage2(commands, &info); });
  EXPECT_THAT(app.download<uint64_t>(blocks, 6), ElementsAre(7, 4, 7, 7, 7, 7));
}

TEST(ImageCopies, RefuseABoxThatIsOutside) {
  ImageApplication app({.validates = false});
  const Image image = app.image({.extent = {4, 4, 1}});
  const Buffer bytes = app.buffer(64);
  const auto failureOf = [&](const VkBufferImageCopy& copy) {
    testing::internal::CaptureStderr();
    EXPECT_ANY_THROW(app.record([&](VkCommandBuffer commands) {
      vkCmdCopyBufferToImage(commands, bytes.handle, image.handle, kLayout, 1, &copy);
    }));
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_THAT(failureOf({0, 0, 0, kFirst, {-1, 0, 0}, {2, 2, 1}}), HasSubstr("at (-1, 0, 0) of a mip that has 4x4x1"));
  EXPECT_THAT(failureOf({0, 0, 0, {kColour, 1, 0, 1}, {}, {1, 1, 1}}), HasSubstr("1 mip(s) from number 1"));
  EXPECT_THAT(failureOf({0, 0, 0, {kColour, 0, 0, 2}, {}, {1, 1, 1}}), HasSubstr("2 layer(s) from number 0"));
  EXPECT_THAT(failureOf({0, 5, 0, kFirst, {}, {4, 4, 1}}), HasSubstr("vkCmdCopyBufferToImage"));
}

TEST(ImageBlits, ScaleFlipAndConvert) {
  ImageApplication app(kPosed);
  const Image from = app.image({VK_FORMAT_R8_UNORM, {2, 2, 1}});
  const Image to = app.image({VK_FORMAT_R32_SFLOAT, {4, 1, 1}});
  app.upload(from, {0, 255, 102, 51});
  const auto blitted = [&](const VkImageBlit& region, VkFilter filter) {
    app.transfer([&](VkCommandBuffer commands) {
      vkCmdBlitImage(commands, from.handle, kLayout, to.handle, kLayout, 1, &region, filter);
    });
    return app.download<float>(to, 4);
  };
  EXPECT_THAT(blitted({kFirst, {{0, 1, 0}, {2, 2, 1}}, kFirst, {{4, 0, 0}, {0, 1, 1}}}, VK_FILTER_NEAREST),
              areNear({{0.2F, 0.2F, 0.4F, 0.4F}}));
  // The mean of the rows is 0.2 and 0.6.
  EXPECT_THAT(blitted({kFirst, {{0, 0, 0}, {2, 2, 1}}, kFirst, {{0, 0, 0}, {4, 1, 1}}}, VK_FILTER_LINEAR),
              areNear({{0.2F, 0.3F, 0.5F, 0.6F}}));
  // The filter clamps to the image, not to the region.
  EXPECT_THAT(blitted({kFirst, {{1, 0, 0}, {0, 1, 1}}, kFirst, {{1, 0, 0}, {3, 1, 1}}}, VK_FILTER_LINEAR),
              areNear({{0.2F, 0.25F, 0, 0.6F}}));
}

TEST(ImageBlits, MakeMipsOfEachLayerInLinearLight) {
  ImageApplication app(kPosed);
  const Image image = app.image({VK_FORMAT_R8G8B8A8_SRGB, {2, 1, 1}, VK_IMAGE_TYPE_2D, 2, 2});
  app.upload<uint32_t>(image, {0x00000000, 0xC8FF00FF, 0x11223344, 0x11223344}, {kColour, 0, 0, 2});
  const VkImageBlit2 region = {VK_STRUCTURE_TYPE_IMAGE_BLIT_2,
                               nullptr,
                               {kColour, 0, 0, 2},
                               {{}, {2, 1, 1}},
                               {kColour, 1, 0, 2},
                               {{}, {1, 1, 1}}};
  const VkBlitImageInfo2 info{VK_STRUCTURE_TYPE_BLIT_IMAGE_INFO_2,
                              nullptr,
                              image.handle,
                              kLayout,
                              image.handle,
                              kLayout,
                              1,
                              &region,
                              VK_FILTER_LINEAR};
  app.transfer([&](VkCommandBuffer commands) { vkCmdBlitImage2(commands, &info); });
  // Half the light is the code 188.
  EXPECT_THAT(app.download<uint32_t>(image, 2, {kColour, 1, 0, 2}), ElementsAre(0x64BC00BC, 0x11223344));
}

TEST(ImageClears, ConvertTheirValue) {
  ImageApplication app;
  const auto cleared = [&](VkFormat format, const VkClearColorValue& value) {
    const Image image = app.image({format, {4, 2, 1}, VK_IMAGE_TYPE_2D, 2, 2});
    app.upload<uint32_t>(image, {1, 2, 3, 4}, {kColour, 1, 0, 2});
    const VkImageSubresourceRange part = {kColour, 1, VK_REMAINING_MIP_LEVELS, 1, VK_REMAINING_ARRAY_LAYERS};
    app.transfer(
        [&](VkCommandBuffer commands) { vkCmdClearColorImage(commands, image.handle, kLayout, &value, 1, &part); });
    const std::vector<uint32_t> words = app.download<uint32_t>(image, 4, {kColour, 1, 0, 2});
    EXPECT_THAT(words, ElementsAre(1, 2, words[3], words[3]));
    return words[3];
  };
  EXPECT_EQ(cleared(VK_FORMAT_B8G8R8A8_SRGB, {.float32 = {1, 0.5F, 0, 0.2F}}), 0x33FFBC00);
  EXPECT_EQ(cleared(VK_FORMAT_A2R10G10B10_UINT_PACK32, {.uint32 = {1, 2, 3, 2}}), 2U << 30 | 1 << 20 | 2 << 10 | 3);
  EXPECT_EQ(cleared(VK_FORMAT_R16G16_SINT, {.int32 = {-2, 5}}), 0x0005FFFE);
  EXPECT_EQ(cleared(VK_FORMAT_R32_UINT, {.uint32 = {0xFEDCBA99}}), 0xFEDCBA99);
}

TEST(ImageClears, KeepDepthAndStencilApart) {
  ImageApplication app(kPosed);
  const ImageOptions options = {
      .format = VK_FORMAT_D32_SFLOAT_S8_UINT, .extent = {2, 2, 1}, .aspects = kDepth | kStencil};
  const Image image = app.image(options);
  const Image copy = app.image(options);
  app.transfer([&](VkCommandBuffer commands) {
    const auto clear = [&](VkImageAspectFlags aspects, const VkClearDepthStencilValue& value) {
      const VkImageSubresourceRange part = {aspects, 0, 1, 0, 1};
      vkCmdClearDepthStencilImage(commands, image.handle, kLayout, &value, 1, &part);
      app.barrier(commands);
    };
    clear(kDepth | kStencil, {0.25F, 1});
    clear(kStencil, {1, 0x107});
    const VkImageCopy both = {{kDepth | kStencil, 0, 0, 1}, {}, {kDepth | kStencil, 0, 0, 1}, {}, image.extent};
    vkCmdCopyImage(commands, image.handle, kLayout, copy.handle, kLayout, 1, &both);
  });
  EXPECT_THAT(app.download<float>(copy, 4, {kDepth, 0, 0, 1}), Each(0.25F));
  EXPECT_THAT(app.download(copy, 4, {kStencil, 0, 0, 1}), Each(7));
}

TEST(ImageClears, BeginARenderPass) {
  ImageApplication app(kPosed);
  const Image image = app.image(
      {.format = VK_FORMAT_R8_UINT, .extent = {4, 1, 1}, .layers = 2, .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT});
  app.upload(image, counting(8), {kColour, 0, 0, 2});
  const VkImageView view = app.view(image, {.type = VK_IMAGE_VIEW_TYPE_2D_ARRAY});
  const VkAttachmentDescription attachment = {.format = image.format,
                                              .samples = VK_SAMPLE_COUNT_1_BIT,
                                              .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                              .initialLayout = kLayout,
                                              .finalLayout = kLayout};
  const VkAttachmentReference reference = {0, kLayout};
  const VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &reference};
  const VkRenderPass pass =
      app.make(vkCreateRenderPass, vkDestroyRenderPass,
               {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &attachment, 1, &subpass});
  const VkFramebuffer framebuffer =
      app.make(vkCreateFramebuffer, vkDestroyFramebuffer,
               {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 1, &view, 4, 1, 2});
  app.transfer([&](VkCommandBuffer commands) {
    const VkClearValue fifty = {.color = {.uint32 = {50}}};
    const VkRenderPassBeginInfo begin{
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer, {{1, 0}, {2, 1}}, 1, &fifty};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdEndRenderPass(commands);
    app.barrier(commands);
    const VkRenderingAttachmentInfo colour = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                              .imageView = view,
                                              .imageLayout = kLayout,
                                              .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                              .clearValue = {.color = {.uint32 = {60}}}};
    const VkRenderingInfo rendering = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                       .renderArea = {{2, 0}, {2, 1}},
                                       .layerCount = 1,
                                       .colorAttachmentCount = 1,
                                       .pColorAttachments = &colour};
    vkCmdBeginRendering(commands, &rendering);
    vkCmdEndRendering(commands);
  });
  EXPECT_THAT(app.download(image, 8, {kColour, 0, 0, 2}), ElementsAre(0, 50, 60, 60, 4, 50, 50, 7));
}

}  // namespace
}  // namespace wavelane::driver_test
