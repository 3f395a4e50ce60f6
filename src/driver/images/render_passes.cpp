// Render passes that draw nothing. All that is left of one is the clears with which it begins, and that is how wgpu and
// others give a new image its zeros, even if they only compute.
#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/commands/command_buffer.h"
#include "driver/images/clears.h"
#include "driver/images/views.h"
#include "support/refuse.h"

namespace wavelane::driver {
namespace {

/// The part of each attachment that a pass renders to.
struct Area {
  VkRect2D rectangle;
  uint32_t layers;
  uint32_t viewMask;  ///< If it is not 0, its bits are the layers.
};

void clearAttachment(VkCommandBuffer commands, const char* command, const ImageView& view, VkImageAspectFlagBits aspect,
                     const Area& area, const VkClearValue& value) {
  const auto [origin, extent] = area.rectangle;
  const auto clearLayers = [&](int32_t first, uint32_t count) {
    const Region box =
        view.attachment(aspect).part({origin.x, origin.y, first}, {extent.width, extent.height, count}, command);
    // It lists no bytes, since barriers are checked only for the stages of compute and transfer.
    CommandBuffer::from(commands).recordTransfer({command}, clearOf(box.surface, aspect, value));
  };
  if (area.viewMask == 0) clearLayers(0, area.layers);
  for (uint32_t rest = area.viewMask; rest != 0; rest &= rest - 1) clearLayers(std::countr_zero(rest), 1);
}

struct RenderPass : Handled<RenderPass, VkRenderPass> {
  struct Attachment {
    std::vector<VkImageAspectFlagBits> cleared;
    bool isUsed = false;  ///< By some subpass. Otherwise it is not cleared.
    uint32_t viewMask = 0;
  };

  /// For either version of the struct.
  template <class Info>
  explicit RenderPass(const Info& info) {
    for (const auto& given : std::span(info.pAttachments, info.attachmentCount)) {
      Attachment& attachment = attachments.emplace_back();
      for (const PlaneFormat& plane : ImageFormat::of(given.format).planes) {
        const VkAttachmentLoadOp load =
            plane.aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? given.stencilLoadOp : given.loadOp;
        if (load == VK_ATTACHMENT_LOAD_OP_CLEAR) attachment.cleared.push_back(plane.aspect);
      }
    }
    for (uint32_t index = 0; index < info.subpassCount; ++index) {
      const auto& subpass = info.pSubpasses[index];
      const uint32_t viewMask = viewMaskOf(info, index);
      use(subpass.pInputAttachments, subpass.inputAttachmentCount, viewMask);
      use(subpass.pColorAttachments, subpass.colorAttachmentCount, viewMask);
      if (subpass.pDepthStencilAttachment != nullptr) use(subpass.pDepthStencilAttachment, 1, viewMask);
    }
  }

  std::vector<Attachment> attachments;

 private:
  static uint32_t viewMaskOf(const VkRenderPassCreateInfo2& info, uint32_t subpass) {
    return info.pSubpasses[subpass].viewMask;
  }

  static uint32_t viewMaskOf(const VkRenderPassCreateInfo& info, uint32_t subpass) {
    const auto* views =
        findInChain<VkRenderPassMultiviewCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    return views != nullptr && subpass < views->subpassCount ? views->pViewMasks[subpass] : 0;
  }

  template <class Reference>
  void use(const Reference* references, uint32_t count, uint32_t viewMask) {
    for (const Reference& reference : std::span(references, count)) {
      if (reference.attachment >= attachments.size()) continue;
      attachments[reference.attachment].isUsed = true;
      attachments[reference.attachment].viewMask |= viewMask;
    }
  }
};

struct Framebuffer : Handled<Framebuffer, VkFramebuffer> {
  explicit Framebuffer(const VkFramebufferCreateInfo& info) : layers(info.layers) {
    if ((info.flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) == 0)
      views.assign(info.pAttachments, info.pAttachments + info.attachmentCount);
  }

  uint32_t layers;
  std::vector<VkImageView> views;  ///< Empty if it is imageless.
};

template <class Info>
VkResult CreateRenderPass(VkDevice, const Info* info, const VkAllocationCallbacks*, VkRenderPass* made) {
  return RenderPass::create(made, *info);
}

VkResult CreateFramebuffer(VkDevice, const VkFramebufferCreateInfo* info, const VkAllocationCallbacks*,
                           VkFramebuffer* made) {
  return Framebuffer::create(made, *info);
}

void GetRenderAreaGranularity(VkDevice, VkRenderPass, VkExtent2D* granularity) { *granularity = {1, 1}; }

template <class Contents>
void CmdBeginRenderPass(VkCommandBuffer commands, const VkRenderPassBeginInfo* info, Contents) {
  constexpr const char* kCommand = "vkCmdBeginRenderPass";
  const Framebuffer& framebuffer = Framebuffer::from(info->framebuffer);
  std::span<const VkImageView> views = framebuffer.views;
  const auto* given =
      findInChain<VkRenderPassAttachmentBeginInfo>(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
  if (given != nullptr && views.empty()) views = {given->pAttachments, given->attachmentCount};

  const std::vector<RenderPass::Attachment>& attachments = RenderPass::from(info->renderPass).attachments;
  for (size_t index = 0; index < attachments.size(); ++index) {
    const RenderPass::Attachment& attachment = attachments[index];
    if (!attachment.isUsed || attachment.cleared.empty()) continue;
    if (index >= views.size() || index >= info->clearValueCount)
      refuse("{} has no image view, or no clear value, for attachment {}", kCommand, index);
    const Area area = {info->renderArea, framebuffer.layers, attachment.viewMask};
    for (const VkImageAspectFlagBits aspect : attachment.cleared)
      clearAttachment(commands, kCommand, ImageView::from(views[index]), aspect, area, info->pClearValues[index]);
  }
}

void CmdBeginRendering(VkCommandBuffer commands, const VkRenderingInfo* info) {
  if ((info->flags & VK_RENDERING_RESUMING_BIT) != 0) return;
  const auto load = [&](const VkRenderingAttachmentInfo* attachment, VkImageAspectFlagBits aspect) {
    if (attachment == nullptr || attachment->imageView == VK_NULL_HANDLE) return;
    if (attachment->loadOp != VK_ATTACHMENT_LOAD_OP_CLEAR) return;
    clearAttachment(commands, "vkCmdBeginRendering", ImageView::from(attachment->imageView), aspect,
                    {info->renderArea, info->layerCount, info->viewMask}, attachment->clearValue);
  };
  for (const VkRenderingAttachmentInfo& colour : std::span(info->pColorAttachments, info->colorAttachmentCount))
    load(&colour, VK_IMAGE_ASPECT_COLOR_BIT);
  load(info->pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT);
  load(info->pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT);
}

}  // namespace

EntryPoints renderPassEntryPoints() {
  return {ENTRY_POINT_AS(CreateRenderPass, CreateRenderPass<VkRenderPassCreateInfo>),
          ENTRY_POINT_AS(CreateRenderPass2, CreateRenderPass<VkRenderPassCreateInfo2>),
          ENTRY_POINT_AS(DestroyRenderPass, RenderPass::destroy),
          ENTRY_POINT(CreateFramebuffer),
          ENTRY_POINT_AS(DestroyFramebuffer, Framebuffer::destroy),
          ENTRY_POINT(GetRenderAreaGranularity),
          ENTRY_POINT_AS(CmdBeginRenderPass, CmdBeginRenderPass<VkSubpassContents>),
          ENTRY_POINT_AS(CmdBeginRenderPass2, CmdBeginRenderPass<const VkSubpassBeginInfo*>),
          ENTRY_POINT(CmdBeginRendering),
          NOTHING_TO_DO(CmdNextSubpass),
          NOTHING_TO_DO(CmdNextSubpass2),
          NOTHING_TO_DO(CmdEndRenderPass),
          NOTHING_TO_DO(CmdEndRenderPass2),
          NOTHING_TO_DO(CmdEndRendering)};
}

}  // namespace wavelane::driver
