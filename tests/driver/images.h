// Images for the test application. Each is in the general layout for all of its life.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "driver/application.h"

namespace wavelane::driver_test {

using Rgba = std::array<float, 4>;

inline constexpr VkImageLayout kLayout = VK_IMAGE_LAYOUT_GENERAL;
inline constexpr VkImageAspectFlags kColour = VK_IMAGE_ASPECT_COLOR_BIT;
inline constexpr VkImageSubresourceLayers kFirst = {kColour, 0, 0, 1};
inline constexpr VkImageSubresourceRange kWhole = {kColour, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS};

struct ImageOptions {
  VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
  VkExtent3D extent = {1, 1, 1};
  VkImageType type = VK_IMAGE_TYPE_2D;
  uint32_t mips = 1;
  uint32_t layers = 1;
  VkImageCreateFlags flags = 0;
  VkImageTiling tiling = VK_IMAGE_TILING_OPTIMAL;
  VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT;  ///< Besides transfers.
  VkImageAspectFlags aspects = kColour;

  VkImageCreateInfo info() const;
};

struct Image : ImageOptions {
  VkImage handle = VK_NULL_HANDLE;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  std::byte* data = nullptr;  ///< At that offset.
};

struct ViewOptions {
  VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D;
  VkFormat format = VK_FORMAT_UNDEFINED;  ///< The image's.
  VkImageSubresourceRange part = kWhole;
  VkComponentMapping components = {};
  const void* next = nullptr;
};

/// One binding of a shader: an array if it has several images.
struct Binding {
  VkDescriptorType type;
  std::vector<VkDescriptorImageInfo> images;
  VkBufferView texels = VK_NULL_HANDLE;
  bool isImmutable = false;  ///< Its one sampler.
};

inline Binding sampled(VkImageView view, VkSampler sampler) {
  return {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, {{sampler, view, kLayout}}};
}
inline Binding stored(VkImageView view) { return {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, {{{}, view, kLayout}}}; }

class ImageApplication : public Application {
 public:
  using Application::Application;

  /// In mapped memory of its own, which it does not start.
  Image image(const ImageOptions& options);
  void enterLayout(VkImage image, VkImageAspectFlags aspects = kColour);
  VkImageView view(const Image& image, const ViewOptions& options = {});
  VkSampler sampler(VkSamplerCreateInfo info = {});

  /// One whole mip, unless an extent is given.
  template <class T = uint8_t>
  void upload(const Image& image, const std::vector<T>& texels, VkImageSubresourceLayers part = kFirst,
              VkExtent3D extent = {}) {
    const Buffer from = bufferOf(texels);
    const VkBufferImageCopy copy = copyOf(image, part, extent);
    transfer([&](VkCommandBuffer commands) {
      vkCmdCopyBufferToImage(commands, from.handle, image.handle, kLayout, 1, &copy);
    });
  }
  template <class T = uint8_t>
  std::vector<T> download(const Image& image, size_t count, VkImageSubresourceLayers part = kFirst,
                          VkExtent3D extent = {}) {
    const Buffer to = buffer(count * sizeof(T));
    const VkBufferImageCopy copy = copyOf(image, part, extent);
    transfer([&](VkCommandBuffer commands) {
      vkCmdCopyImageToBuffer(commands, image.handle, kLayout, to.handle, 1, &copy);
    });
    return to.read<T>();
  }
  /// Runs the commands between two barriers.
  void transfer(const std::function<void(VkCommandBuffer)>& commands);

  /// Runs one group of a shader that writes `count` elements of `vec4 results[]`, and gives their numbers. That buffer
  /// is binding 0, and `bindings` are the next. An image that is null is left unwritten.
  std::vector<float> compute(const std::string& glsl, const std::vector<Binding>& bindings, size_t count);

 private:
  static VkBufferImageCopy copyOf(const Image& image, const VkImageSubresourceLayers& part, VkExtent3D extent);
  VkDescriptorSetLayout layoutFor(const std::vector<Binding>& bindings);
};

/// Matches the numbers of these vectors, one after another.
testing::Matcher<std::vector<float>> areNear(const std::vector<Rgba>& expected, float tolerance = 1e-6F);

}  // namespace wavelane::driver_test
