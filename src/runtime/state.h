// What the public handles refer to.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "front/module.h"
#include "process/fork.h"
#include "runtime/device_state.h"
#include "support/refuse.h"
#include "wavelane/wavelane.h"

namespace wavelane::runtime {

/// An entry point, lowered once for all devices.
struct Entry {
  ir::Kernel kernel;
  /// For each resource, the traits of all the operations on its contents.
  std::vector<unsigned> traits;
};

struct ProgramState {
  ~ProgramState();
  /// Only a module that depends on the wave size is lowered anew for each.
  const Entry& entry(std::string_view entryPoint, uint32_t waveSize = 0);

  std::string name;
  CompileOptions options;
  process::ForkSafeMutex mutex;
  std::unique_ptr<front::Module> module;
  std::map<std::pair<std::string, uint32_t>, Entry> entries;  ///< By name and wave size.
  /// For the kernels that are lowered from now on: see ir::Kernel::afterPass.
  decltype(ir::Kernel::afterPass) afterPass;
};

/// Calls `open` apart from the host's settings, for the options with the environment applied.
std::shared_ptr<DeviceState> openDevice(const DeviceOptions& options,
                                        const std::function<std::unique_ptr<Backend>(const DeviceOptions&)>& open);

/// The memory that views share.
struct Allocation {
  Allocation(std::shared_ptr<DeviceState> owner, std::unique_ptr<Storage> memory)
      : device(std::move(owner)), storage(std::move(memory)) {}
  ~Allocation();

  /// For the caller's memory on a device that cannot work in it, these two update `storage` and `wrapped`.
  void upload() const;
  void download() const;
  void requireWritable() const;

  std::shared_ptr<DeviceState> device;
  std::unique_ptr<Storage> storage;
  TextureShape shape;  ///< Of an unknown format for a buffer.
  std::span<std::byte> wrapped;
  bool mirrored = false;
  bool readOnly = false;
};

struct View {
  DeviceState& device() const { return *allocation->device; }
  bool isTexture() const { return texture.storage != nullptr; }
  /// Made on first use. It needs the device's turn.
  BufferRange counter();
  /// Views that overlap have intersecting spans of one memory: bytes, or layers of a texture.
  struct Span {
    const Allocation* memory;  ///< Null for the caller's.
    size_t begin;
    size_t end;
  };
  Span span() const;
  bool overlaps(const View& other) const;

  std::shared_ptr<Allocation> allocation;
  BufferRange buffer;
  uint32_t stride = 0;
  Format format = Format::Unknown;
  TextureRange texture;
  std::shared_ptr<Allocation> counterMemory;
};

/// Gives one operation a view's backend, and keeps the caller's memory and its copy there in step.
template <class Operation>
void reading(const View& view, Operation&& operation) {
  view.device().use([&](Backend& backend) {
    view.allocation->upload();
    operation(backend);
  });
}

template <class Operation>
void writing(const View& view, Operation&& operation) {
  view.allocation->requireWritable();
  reading(view, [&](Backend& backend) {
    operation(backend);
    view.allocation->download();
  });
}

void checkBufferSize(size_t bytes, uint32_t stride);
/// The shape with its number of mips settled.
TextureShape checkedShape(TextureShape shape);
std::shared_ptr<View> wholeView(const Device& device, std::unique_ptr<Storage> storage, size_t bytes, uint32_t stride);
std::shared_ptr<View> wholeView(const Device& device, std::unique_ptr<Storage> storage, const TextureShape& shape);

void requireCopyable(const View& from, const View& to);

/// Machine code and the like, for a kernel as the front end left it.
std::string listKernel(const ir::Kernel& kernel, const Bindings* bindings, Listing listing,
                       const DeviceOptions& options);

}  // namespace wavelane::runtime
