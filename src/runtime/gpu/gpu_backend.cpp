#include "runtime/gpu/gpu_backend.h"

#include "runtime/gpu/code.h"

namespace wavelane::gpu {

std::unique_ptr<runtime::Storage> Backend::createTexture(const TextureShape& shape) {
  std::unique_ptr<ImageStorage> image;
  stream_.onOwnQueue([&] {
    image = std::make_unique<ImageStorage>(stream_, shape);
    const std::vector<std::byte> zeros(formatInfo(shape.format).bytes);
    for (uint32_t mip = 0; mip < shape.mips; ++mip) {
      transfers_.fill({image.get(), {shape.format, shape.mipSize(mip), 1, shape.dimensions}, mip}, zeros);
    }
  });
  return image;
}

uint64_t Backend::deviceAddress(runtime::Storage& buffer) {
  if (!context_->features.of12.bufferDeviceAddress) context_->lacks("bufferDeviceAddress");
  auto& storage = static_cast<BufferStorage&>(buffer);
  storage.hasAddress = true;
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, storage.handle.get()};
  return context_->api.GetBufferDeviceAddress(context_->device, &info);
}

void Backend::copy(const BufferRange& from, const BufferRange& to) {
  stream_.pacer().transfer(to.size);
  copyBuffer(stream_, from, to);
}

void Backend::fill(const BufferRange& range, uint32_t word) {
  stream_.pacer().transfer(range.size);
  fillBuffer(stream_, range, word);
}

void Backend::copy(const TextureRange& from, const TextureRange& to) {
  stream_.pacer().transfer(to.shape.mipBytes(0));
  transfers_.copy(from, to);
}

void Backend::fill(const TextureRange& range, std::span<const std::byte> texel) {
  stream_.pacer().transfer(range.shape.mipBytes(0));
  transfers_.fill(range, texel);
}

std::unique_ptr<runtime::Code> Backend::load(const ir::Kernel& kernel) { return makeCode(stream_, options_, kernel); }

void Backend::startTimer() {
  const Api& api = context_->api;
  stream_.requireOwnCommands("time work");
  if (context_->timestampBits == 0) context_->lacks("timestamps");
  if (!timestamps_) {
    const VkQueryPoolCreateInfo two{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 2};
    timestamps_ = context_->make(api.CreateQueryPool, api.DestroyQueryPool, two, "starting a timer");
  }
  VkCommandBuffer commands = stream_.prepare({}).commands();
  stream_.fence();
  api.CmdResetQueryPool(commands, timestamps_.get(), 0, 2);
  api.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(), 0);
}

double Backend::stopTimer() {
  const Api& api = context_->api;
  api.CmdWriteTimestamp(stream_.prepare({}).commands(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(), 1);
  finish();
  std::array<uint64_t, 2> ticks{};
  check(api.GetQueryPoolResults(context_->device, timestamps_.get(), 0, 2, sizeof ticks, ticks.data(), sizeof ticks[0],
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "reading a timer");
  const uint64_t validBits = UINT64_MAX >> (64 - context_->timestampBits);
  const uint64_t elapsed = (ticks[1] - ticks[0]) & validBits;
  return static_cast<double>(elapsed) * context_->limits().timestampPeriod * 1e-6;
}

}  // namespace wavelane::gpu

namespace wavelane::runtime {

std::unique_ptr<Backend> openGpu(std::optional<unsigned> index, const DeviceOptions& options) {
  return std::make_unique<gpu::Backend>(std::make_unique<gpu::Context>(index), options);
}

}  // namespace wavelane::runtime
