#include "driver/images.h"

#include <algorithm>

namespace wavelane::driver_test {

VkImageCreateInfo ImageOptions::info() const {
  return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
          .flags = flags,
          .imageType = type,
          .format = format,
          .extent = extent,
          .mipLevels = mips,
          .arrayLayers = layers,
          .samples = VK_SAMPLE_COUNT_1_BIT,
          .tiling = tiling,
          .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
}

Image ImageApplication::image(const ImageOptions& options) {
  Image made{options, make(vkCreateImage, vkDestroyImage, options.info())};
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, made.handle, &needs);
  made.offset = 3 * needs.alignment;
  made.memory = allocate(made.offset + needs.size);
  succeed(vkBindImageMemory(device, made.handle, made.memory, made.offset));
  succeed(vkMapMemory(device, made.memory, made.offset, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&made.data)));
  enterLayout(made.handle, options.aspects);
  return made;
}

void ImageApplication::enterLayout(VkImage image, VkImageAspectFlags aspects) {
  VkImageMemoryBarrier change{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                              .newLayout = kLayout,
                              .image = image,
                              .subresourceRange = kWhole};
  change.subresourceRange.aspectMask = aspects;
  run([&](VkCommandBuffer commands) {
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr,
                         0, nullptr, 1, &change);
  });
}

VkImageView ImageApplication::view(const Image& image, const ViewOptions& options) {
  return make(vkCreateImageView, vkDestroyImageView,
              {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
               .pNext = options.next,
               .image = image.handle,
               .viewType = options.type,
               .format = options.format != VK_FORMAT_UNDEFINED ? options.format : image.format,
               .components = options.components,
               .subresourceRange = options.part});
}

VkSampler ImageApplication::sampler(VkSamplerCreateInfo info) {
  info.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
  return make(vkCreateSampler, vkDestroySampler, info);
}

void ImageApplication::transfer(const std::function<void(VkCommandBuffer)>& commands) {
  run([&](VkCommandBuffer buffer) {
    barrier(buffer);
    commands(buffer);
    barrier(buffer);
  });
}

VkBufferImageCopy ImageApplication::copyOf(const Image& image, const VkImageSubresourceLayers& part,
                                           VkExtent3D extent) {
  const auto side = [&](uint32_t first) { return std::max(first >> part.mipLevel, 1U); };
  if (extent.width == 0) extent = {side(image.extent.width), side(image.extent.height), side(image.extent.depth)};
  return {.imageSubresource = part, .imageExtent = extent};
}

VkDescriptorSetLayout ImageApplication::layoutFor(const std::vector<Binding>& bindings) {
  constexpr VkShaderStageFlags kStage = VK_SHADER_STAGE_COMPUTE_BIT;
  std::vector<VkDescriptorSetLayoutBinding> all = {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, kStage}};
  for (const Binding& binding : bindings) {
    const auto count = static_cast<uint32_t>(std::max<size_t>(binding.images.size(), 1));
    const VkSampler* immutable = binding.isImmutable ? &binding.images[0].sampler : nullptr;
    all.push_back({static_cast<uint32_t>(all.size()), binding.type, count, kStage, immutable});
  }
  const std::vector<VkDescriptorBindingFlags> partly(all.size(), VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT);
  const auto count = static_cast<uint32_t>(all.size());
  const VkDescriptorSetLayoutBindingFlagsCreateInfo flags{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, count, partly.data()};
  return make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
              {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flags, 0, count, all.data()});
}

std::vector<float> ImageApplication::compute(const std::string& glsl, const std::vector<Binding>& bindings,
                                             size_t count) {
  const VkDescriptorSetLayout layout = layoutFor(bindings);
  const Pipeline shader = pipeline(
      "#extension GL_EXT_nonuniform_qualifier : enable\n"
      "#extension GL_EXT_shader_image_load_formatted : enable\n"
      "#extension GL_EXT_shader_image_int64 : enable\n"
      "#extension GL_EXT_shader_explicit_arithmetic_types_int64 : enable\n"
      "layout(binding = 0) buffer Results { vec4 results[]; };\n" +
          glsl,
      layout);
  const Buffer results = buffer(count * sizeof(Rgba));
  const VkDescriptorSet descriptors = set(layout);
  write(descriptors, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {results.range()});
  VkWriteDescriptorSet update{
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = descriptors, .descriptorCount = 1};
  for (const Binding& binding : bindings) {
    ++update.dstBinding;
    update.dstArrayElement = 0;
    update.descriptorType = binding.type;
    update.pTexelBufferView = &binding.texels;
    if (binding.images.empty()) vkUpdateDescriptorSets(device, 1, &update, 0, nullptr);
    for (const VkDescriptorImageInfo& element : binding.images) {
      update.pImageInfo = &element;
      if (element.imageView != VK_NULL_HANDLE || element.sampler != VK_NULL_HANDLE)
        vkUpdateDescriptorSets(device, 1, &update, 0, nullptr);
      ++update.dstArrayElement;
    }
  }
  transfer([&](VkCommandBuffer commands) {
    bind(commands, shader, descriptors);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  return results.read<float>();
}

testing::Matcher<std::vector<float>> areNear(const std::vector<Rgba>& expected, float tolerance) {
  std::vector<float> numbers;
  for (const Rgba& vector : expected) numbers.insert(numbers.end(), vector.begin(), vector.end());
  return testing::Pointwise(testing::FloatNear(tolerance), numbers);
}

}  // namespace wavelane::driver_test
