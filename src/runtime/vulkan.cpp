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
  return Device(runtime::openDevice(options, [&](const DeviceOptions& settled) {
    auto context = std::make_unique<gpu::Context>(handles.instance, handles.physicalDevice, handles.device,
                                                  *handles.createInfo, handles.queueFamily, handles.queue);
    return std::make_unique<gpu::Backend>(std::move(context), settled);
  }));
}

Buffer wrap(const Device& device, VkBuffer buffer, size_t bytes, uint32_t stride) {
  requireHandle(buffer, "VkBuffer");
  runtime::checkBufferSize(bytes, stride);
  const auto turn = device.state()->hold();
  return Buffer(
      runtime::wholeView(device, std::make_unique<gpu::BufferStorage>(streamOf(device), buffer), bytes, stride));
}

Texture wrap(const Device& device, VkImage image, const TextureShape& shape, uint32_t createFlags) {
  requireHandle(image, "VkImage");
  const TextureShape settled = runtime::checkedShape(shape);
  const bool isMutable = (createFlags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT) != 0;
  const auto turn = device.state()->hold();
  return Texture(runtime::wholeView(
      device, std::make_unique<gpu::ImageStorage>(streamOf(device), settled, image, isMutable), settled));
}

Recording record(const Device& device, VkCommandBuffer commands, const std::function<void()>& work) {
  requireHandle(commands, "VkCommandBuffer");
  const auto turn = device.state()->hold();
  std::shared_ptr<void> batch = streamOf(device).recordInto(commands, work);
  // It gives memory back to the device, which must still be there, and not in use by another thread.
  auto dispose = [state = device.state(), batch = std::move(batch)](const void*) mutable { state->dispose(batch); };
  return {nullptr, std::move(dispose)};
}

}  // namespace wavelane::vulkan
