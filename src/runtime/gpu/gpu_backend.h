#pragma once

#include "runtime/gpu/transfers.h"

namespace wavelane::gpu {

class Backend final : public runtime::Backend {
 public:
  Backend(std::unique_ptr<Context> context, DeviceOptions options)
      : context_(std::move(context)),
        options_(std::move(options)),
        stream_(*context_, cancellation),
        transfers_(stream_, options_.threads) {}
  ~Backend() override { stream_.drain(); }

  Stream& stream() { return stream_; }

  DeviceInfo info() const override { return context_->info; }
  uint32_t nativeWaveSize() const override { return context_->properties.of11.subgroupSize; }

  std::unique_ptr<runtime::Storage> createBuffer(size_t bytes) override { return zeroedBuffer(stream_, bytes); }
  std::unique_ptr<runtime::Storage> createTexture(const TextureShape& shape) override;
  uint64_t deviceAddress(runtime::Storage& buffer) override;

  void write(const BufferRange& to, const std::byte* from) override { transfers_.write(to, from); }
  void read(const BufferRange& from, std::byte* to) override { transfers_.read(from, to); }
  void copy(const BufferRange& from, const BufferRange& to) override;
  void fill(const BufferRange& range, uint32_t word) override;

  void write(const TextureRange& to, const std::byte* from) override { transfers_.write(to, from); }
  void read(const TextureRange& from, std::byte* to) override { transfers_.read(from, to); }
  void copy(const TextureRange& from, const TextureRange& to) override;
  void fill(const TextureRange& range, std::span<const std::byte> texel) override;

  std::unique_ptr<runtime::Code> load(const ir::Kernel& kernel) override;

  bool survivesFork() const override { return false; }

  void finish() override { stream_.finish(); }
  void startTimer() override;
  double stopTimer() override;

 private:
  std::unique_ptr<Context> context_;
  DeviceOptions options_;
  Stream stream_;
  Transfers transfers_;
  Owned<VkQueryPool> timestamps_;
};

}  // namespace wavelane::gpu
