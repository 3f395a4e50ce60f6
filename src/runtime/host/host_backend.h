#pragma once

#include <chrono>
#include <functional>

#include "back/host.h"
#include "runtime/backend/backend.h"
#include "runtime/host/address_table.h"

namespace wavelane::runtime {

/// All that `cpu` and `check` share: resources in host memory, their descriptors, and the lowering of textures.
class HostBackend : public Backend {
 public:
  struct Executable {
    std::function<void(const host::Dispatch&)> run;
    /// Null stands for a typical dispatch. Any thread may call it, even during a run.
    std::function<void(const host::Dispatch*)> prepare = [](const host::Dispatch*) {};
  };

  /// For a kernel whose textures have been lowered. Several threads may call it at once.
  virtual Executable compile(ir::Kernel kernel) = 0;

  std::unique_ptr<Storage> createBuffer(size_t bytes) override;
  std::unique_ptr<Storage> createTexture(const TextureShape& shape) override;
  std::unique_ptr<Storage> wrapBuffer(std::span<std::byte> memory) override;
  std::unique_ptr<Storage> wrapTexture(const TextureShape& shape, std::span<std::byte> memory) override;

  uint64_t deviceAddress(Storage& buffer) override;
  /// Any thread may call it: all that a dispatch which began now could reach by address.
  std::shared_ptr<const AddressTable::Snapshot> deviceMemory() { return addresses_.snapshot(); }

  void write(const BufferRange& to, const std::byte* from) override;
  void read(const BufferRange& from, std::byte* to) override;
  void copy(const BufferRange& from, const BufferRange& to) override;
  void fill(const BufferRange& range, uint32_t word) override;

  void write(const TextureRange& to, const std::byte* from) override;
  void read(const TextureRange& from, std::byte* to) override;
  void copy(const TextureRange& from, const TextureRange& to) override;
  void fill(const TextureRange& range, std::span<const std::byte> texel) override;

  std::unique_ptr<Code> load(const ir::Kernel& kernel) override;

  bool survivesFork() const override { return true; }

  void finish() override {}
  void startTimer() override;
  double stopTimer() override;

 private:
  AddressTable addresses_;
  std::chrono::steady_clock::time_point timerStart_;
};

}  // namespace wavelane::runtime
