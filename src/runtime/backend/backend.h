// What each device implements.
//
// The runtime validates every argument first, and makes one call at a time. Calls take effect in order, as if each
// waited for the one before, but only the reads, finish() and stopTimer() must wait. Storage, Code and Launch objects
// die before their Backend, perhaps while work that uses them is still under way; their destructors count as calls.
//
// `cpu` and `check` allow more. Only the calls that run work or touch a Storage's contents need take turns. Any thread
// may make the others at any time, even during a dispatch: the creation of Storage, load(), Code::prepare(),
// Code::bind(), Launch::prepare(), and the destruction of whatever no call is using.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ir/ir.h"
#include "runtime/backend/cancellation.h"
#include "wavelane/device.h"
#include "wavelane/resources.h"
#include "wavelane/sampler.h"

namespace wavelane::runtime {

/// The memory of a buffer or a texture.
class Storage {
 public:
  virtual ~Storage() = default;
};

struct BufferRange {
  Storage* storage = nullptr;
  size_t offset = 0;  ///< A multiple of 4, or of the texel's size if that is less.
  size_t size = 0;
};

struct TextureRange {
  Storage* storage = nullptr;
  /// The size of `firstMip`, and the numbers of mips and layers. The format may be another of the same texel size.
  TextureShape shape;
  uint32_t firstMip = 0;
  uint32_t firstLayer = 0;
  Swizzle swizzle = kNoSwizzle;  ///< Only for a shader's loads and samples.
};

/// What is bound to a resource, or to one element of an array of them. Only an element may be unbound.
struct Bound {
  BufferRange buffer;
  Format format{};             ///< A typed buffer's.
  Storage* counter = nullptr;  ///< Four bytes, where the kernel uses the counter.
  TextureRange texture;
  Sampler sampler;
  /// In place of `buffer`, a constant buffer's bytes. They stay at this address, and change between dispatches.
  std::span<const std::byte> constants;
};

/// For each of the kernel's resources: nothing if it is unused, else one, or an array's elements. Writable views may
/// overlap. In a kernel that came from SPIR-V, any views may.
using Bindings = std::vector<std::vector<Bound>>;

/// Code with its bindings, ready to run any number of times. It dies before they do.
class Launch {
 public:
  virtual ~Launch() = default;

  /// For a device whose machine code depends on the group counts.
  virtual void prepare(const Size3& /*groups*/) {}
  /// No count is 0. Each dispatch sees Bound::constants as they are during its call.
  virtual void dispatch(const Size3& groups) = 0;
  /// Group ids start at `first`, and end by 65,535. The shader's count of groups is still `groups`.
  virtual void dispatchFrom(const Size3& /*first*/, const Size3& /*groups*/) {
    throw DeviceError("this device cannot start a dispatch at a base group");
  }
  /// `arguments` is three words.
  virtual void dispatchIndirect(const BufferRange& arguments) = 0;
};

/// An entry point on a device. It keeps the machine code for each set of formats and samplers that it has met.
class Code {
 public:
  virtual ~Code() = default;

  /// Does the compiling that needs no bindings, which the first dispatch would otherwise do.
  virtual void prepare() {}
  virtual std::unique_ptr<Launch> bind(const Bindings& bindings) = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// Any thread may call these two at any time.
  virtual DeviceInfo info() const = 0;
  /// A size that it is sure to offer, or 0 if it offers all.
  virtual uint32_t nativeWaveSize() const { return 0; }

  /// Zeroed. The size may be 0, and past 4 GiB on `cpu` and `check`. Throws DeviceError when memory runs out.
  virtual std::unique_ptr<Storage> createBuffer(size_t bytes) = 0;
  /// Zeroed. It may be bound as any kind that its shape allows, a cube included.
  virtual std::unique_ptr<Storage> createTexture(const TextureShape& shape) = 0;
  /// Null where the device cannot work in host memory.
  virtual std::unique_ptr<Storage> wrapBuffer(std::span<std::byte>) { return nullptr; }
  virtual std::unique_ptr<Storage> wrapTexture(const TextureShape&, std::span<std::byte>) { return nullptr; }

  /// The address of a buffer's first byte, the same each time. From now on every kernel with
  /// ResourceKind::DeviceMemory may reach the buffer. On `cpu` and `check`, any thread may call this or destroy the
  /// buffer at any time: a dispatch that is under way keeps the memory that it began with, unless that is wrapped.
  virtual uint64_t deviceAddress(Storage& buffer) = 0;

  virtual void write(const BufferRange& to, const std::byte* from) = 0;
  virtual void read(const BufferRange& from, std::byte* to) = 0;
  virtual void copy(const BufferRange& from, const BufferRange& to) = 0;
  virtual void fill(const BufferRange& range, uint32_t word) = 0;

  /// These four take ranges of one mip. Host memory is tightly packed.
  virtual void write(const TextureRange& to, const std::byte* from) = 0;
  virtual void read(const TextureRange& from, std::byte* to) = 0;
  virtual void copy(const TextureRange& from, const TextureRange& to) = 0;
  /// `texel` is the stored bytes of one texel or compressed block.
  virtual void fill(const TextureRange& range, std::span<const std::byte> texel) = 0;

  /// The kernel is unoptimised, and outlives the result. Unless keepsDebugOutput(), the runtime has already turned
  /// Print and AssertFailed into writes to a buffer, which it binds and reads.
  virtual std::unique_ptr<Code> load(const ir::Kernel& kernel) = 0;
  virtual bool keepsDebugOutput() const { return false; }

  virtual void finish() = 0;
  virtual void startTimer() = 0;
  /// Waits, and gives the milliseconds that the work since startTimer() took.
  virtual double stopTimer() = 0;

  /// Whether a forked child can go on using it, even if another thread was in a call at the fork.
  virtual bool survivesFork() const = 0;

  Cancellation cancellation;
  /// Where a device adds findings of its own.
  Report report;
};

// Each of these gets options that the environment has been applied to, and throws DeviceError when it cannot serve.
std::unique_ptr<Backend> openCpu(const DeviceOptions& options);
std::unique_ptr<Backend> openCheck(const DeviceOptions& options);
/// With no index, the best that there is.
std::unique_ptr<Backend> openGpu(std::optional<unsigned> index, const DeviceOptions& options);
/// Empty where there is no Vulkan.
std::vector<DeviceInfo> listGpus();

}  // namespace wavelane::runtime
