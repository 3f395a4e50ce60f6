#include "driver/images/clears.h"

#include <algorithm>
#include <span>
#include <vector>

#include "driver/api/entry_points.h"
#include "driver/commands/command_buffer.h"
#include "driver/images/image.h"
#include "wavelane/texels.h"

namespace wavelane::driver {
namespace {

std::array<double, 4> numbersOf(const VkClearValue& value, VkImageAspectFlagBits aspect, Encoding encoding) {
  if (aspect == VK_IMAGE_ASPECT_DEPTH_BIT) return {value.depthStencil.depth};
  if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT) return {static_cast<double>(value.depthStencil.stencil & 0xFF)};
  std::array<double, 4> numbers{};
  if (encoding == Encoding::UInt) {
    std::ranges::copy(value.color.uint32, numbers.begin());
  } else if (encoding == Encoding::SInt) {
    std::ranges::copy(value.color.int32, numbers.begin());
  } else {
    std::ranges::copy(value.color.float32, numbers.begin());
  }
  return numbers;
}

void recordClears(VkCommandBuffer commands, const char* command, const Image& image, const VkClearValue& value,
                  std::span<const VkImageSubresourceRange> parts) {
  for (const VkImageSubresourceRange& part : parts) {
    const Interval mips = image.mipsOf(part);
    for (const VkImageAspectFlagBits aspect : image.aspectsIn(part.aspectMask)) {
      for (uint32_t mip = mips.first; mip < mips.first + mips.count; ++mip) {
        const Region region = image.region(aspect, mip, part.baseArrayLayer, part.layerCount);
        CommandBuffer::from(commands).recordTransfer({command, {}, region.ranges()},
                                                     clearOf(region.surface, aspect, value));
      }
    }
  }
}

void CmdClearColorImage(VkCommandBuffer commands, VkImage image, VkImageLayout, const VkClearColorValue* colour,
                        uint32_t count, const VkImageSubresourceRange* parts) {
  recordClears(commands, "vkCmdClearColorImage", Image::from(image), {.color = *colour}, {parts, count});
}

void CmdClearDepthStencilImage(VkCommandBuffer commands, VkImage image, VkImageLayout,
                               const VkClearDepthStencilValue* value, uint32_t count,
                               const VkImageSubresourceRange* parts) {
  recordClears(commands, "vkCmdClearDepthStencilImage", Image::from(image), {.depthStencil = *value}, {parts, count});
}

}  // namespace

std::function<void()> clearOf(const texel::Surface& texels, VkImageAspectFlagBits aspect, const VkClearValue& value) {
  const FormatInfo& format = formatInfo(texels.format);
  std::vector<std::byte> bits(format.bytes);
  encodeTexels(format.format, numbersOf(value, aspect, format.encoding), bits);
  return [texels, bits] { texel::fill(texels, bits); };
}

EntryPoints clearEntryPoints() { return {ENTRY_POINT(CmdClearColorImage), ENTRY_POINT(CmdClearDepthStencilImage)}; }

}  // namespace wavelane::driver
