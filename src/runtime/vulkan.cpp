#include "wavelane/vulkan.h"

#include "runtime/gpu/gpu_backend.h"
#include "runtime/state.h"

namespace wavelane::vulkan {
namespace {

/// The caller holds the device.
gpu::Stream& streamOf(const Device& device) {
  auto* backend = dynamic_cast<gpu::Backend*>(device.state()->backend.get());
  if (backend == nullptr || backend->stream().context().ownInstance) {
    refuse("Vulkan handles need a device from vulkan::adopt, not '{}'", device.info().name);
  }
  return backend->stream();
}

void requireHandle(const void* handle, std::string_view name) {
  if (handle == nullptr) refuse("the {} is null", name);
}

}  // namespace

Device adopt(const Handles& handles, const DeviceOptions& options) {
  requireHandle(handles.instance, "VkInstance");
  requireHandle(handles.physicalDevice, "VkPhysicalDevice");
  requireHandle(handles.device, "VkDevice");
  requireHandle(handles.createInfo, "VkDeviceCreateInfo");
  requireHandle(handles.queue, "VkQueue");
  auto state = std::make_shared<runtime::DeviceState>();
  state->options = runtime::withEnvironment(options);
  state->backend = std::make_unique<gpu::Backend>(
      std::make_unique<gpu::Context>(handles.instance, handles.physicalDevice, handles.device, *handles.createInfo,
                                     handles.queueFamily, handles.queue),
      state->options);
  return Device(std::move(state));
}

Buffer wrap(const Device& device, VkBuffer buffer, size_t bytes, uint32_t stride) {
  requireHandle(buffer, "VkBuffer");
  runtime::checkBufferSize(bytes, stride);
  const auto held = device.state()->access();
  return Buffer(
      runtime::wholeView(device, std::make_unique<gpu::BufferStorage>(streamOf(device), buffer), bytes, stride));
}

Texture wrap(const Device& device, VkImage image, const TextureShape& shape, uint32_t createFlags) {
  requireHandle(image, "VkImage");
  const TextureShape settled = runtime::checkedShape(shape);
  const bool isMutable = (createFlags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT) != 0;
  const auto held = device.state()->access();
  return Texture(runtime::wholeView(
      device, std::make_unique<gpu::ImageStorage>(streamOf(device), settled, image, isMutable), settled));
}

Recording record(const Device& device, VkCommandBuffer commands, const std::function<void()>& work) {
  requireHandle(commands, "VkCommandBuffer");
  const auto held = device.state()->access();
  // It gives memory back to the device, which must still be there, and not in use by another thread.
  return {nullptr, [state = device.state(), batch = streamOf(device).recordInto(commands, work)](const void*) mutable {
            const auto lock = state->access();
            batch.reset();
          }};
}

}  // namespace wavelane::vulkan
