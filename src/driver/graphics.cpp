// The commands for drawing and presenting, which this driver does not do. Many applications set up for drawing and then
// only compute, so they may make the objects and set the state. Whatever would draw or present fails, by name.
// A render pass may still clear its attachments: see images/render_passes.cpp.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "driver/api/entry_points.h"
#include "driver/pipelines/pipeline.h"

namespace wavelane::driver {
namespace {

/// A string as a template's argument.
template <size_t Size>
struct Name {
  constexpr Name(const char (&given)[Size]) { std::copy_n(given, Size, text); }
  char text[Size];
};

template <Name Command, class Pointer>
struct Refused;

template <Name Command, class Result, class... Arguments>
struct Refused<Command, Result (*)(Arguments...)> {
  static Result call(Arguments...) {
    throw Failure(VK_ERROR_UNKNOWN, fmt::format("the application called {}, but this driver only computes: it cannot "
                                                "draw or present",
                                                Command.text));
  }
};

#define REFUSED(Command) ENTRY_POINT_AS(Command, (Refused<"vk" #Command, PFN_vk##Command>::call))

VkResult CreateGraphicsPipelines(VkDevice, VkPipelineCache, uint32_t count, const VkGraphicsPipelineCreateInfo*,
                                 const VkAllocationCallbacks*, VkPipeline* made) {
  std::fill_n(made, count, VK_NULL_HANDLE);
  for (VkPipeline& pipeline : std::span(made, count)) Pipeline::create(&pipeline);
  return VK_SUCCESS;
}

VkResult GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice, uint32_t, VkSurfaceKHR, VkBool32* supported) {
  *supported = VK_FALSE;
  return VK_SUCCESS;
}

}  // namespace

EntryPoints graphicsEntryPoints() {
  return {
      ENTRY_POINT(CreateGraphicsPipelines),
      ENTRY_POINT(GetPhysicalDeviceSurfaceSupportKHR),

      REFUSED(CmdDraw),
      REFUSED(CmdDrawIndexed),
      REFUSED(CmdDrawIndirect),
      REFUSED(CmdDrawIndexedIndirect),
      REFUSED(CmdDrawIndirectCount),
      REFUSED(CmdDrawIndexedIndirectCount),
      REFUSED(CmdClearAttachments),
      REFUSED(CmdResolveImage),
      REFUSED(CmdResolveImage2),
      REFUSED(CmdBeginQuery),
      REFUSED(CreateSwapchainKHR),
      REFUSED(GetSwapchainImagesKHR),
      REFUSED(AcquireNextImageKHR),
      REFUSED(AcquireNextImage2KHR),
      REFUSED(QueuePresentKHR),
      REFUSED(GetDeviceGroupPresentCapabilitiesKHR),
      REFUSED(GetDeviceGroupSurfacePresentModesKHR),
      REFUSED(GetPhysicalDeviceSurfaceCapabilitiesKHR),
      REFUSED(GetPhysicalDeviceSurfaceFormatsKHR),
      REFUSED(GetPhysicalDeviceSurfacePresentModesKHR),
      REFUSED(GetPhysicalDevicePresentRectanglesKHR),

      NOTHING_TO_DO(CmdSetViewport),
      NOTHING_TO_DO(CmdSetScissor),
      NOTHING_TO_DO(CmdSetLineWidth),
      NOTHING_TO_DO(CmdSetDepthBias),
      NOTHING_TO_DO(CmdSetBlendConstants),
      NOTHING_TO_DO(CmdSetDepthBounds),
      NOTHING_TO_DO(CmdSetStencilCompareMask),
      NOTHING_TO_DO(CmdSetStencilWriteMask),
      NOTHING_TO_DO(CmdSetStencilReference),
      NOTHING_TO_DO(CmdBindIndexBuffer),
      NOTHING_TO_DO(CmdBindVertexBuffers),
      NOTHING_TO_DO(CmdSetCullMode),
      NOTHING_TO_DO(CmdSetFrontFace),
      NOTHING_TO_DO(CmdSetPrimitiveTopology),
      NOTHING_TO_DO(CmdSetViewportWithCount),
      NOTHING_TO_DO(CmdSetScissorWithCount),
      NOTHING_TO_DO(CmdBindVertexBuffers2),
      NOTHING_TO_DO(CmdSetDepthTestEnable),
      NOTHING_TO_DO(CmdSetDepthWriteEnable),
      NOTHING_TO_DO(CmdSetDepthCompareOp),
      NOTHING_TO_DO(CmdSetDepthBoundsTestEnable),
      NOTHING_TO_DO(CmdSetStencilTestEnable),
      NOTHING_TO_DO(CmdSetStencilOp),
      NOTHING_TO_DO(CmdSetRasterizerDiscardEnable),
      NOTHING_TO_DO(CmdSetDepthBiasEnable),
      NOTHING_TO_DO(CmdSetPrimitiveRestartEnable),
      NOTHING_TO_DO(CmdEndQuery),
      NOTHING_TO_DO(DestroySwapchainKHR),
  };
}

}  // namespace wavelane::driver
