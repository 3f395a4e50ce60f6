#include "runtime/host/host_backend.h"

#include <cstring>
#include <map>

#include "passes/run_pass.h"
#include "process/fork.h"
#include "process/isolation.h"
#include "runtime/backend/limits.h"
#include "runtime/backend/specialization.h"
#include "runtime/host/memory.h"

namespace wavelane::runtime {
namespace {

host::Descriptor describe(const ResourceInfo& resource, const Bound& bound) {
  if (bound.texture.storage != nullptr) return textureOf(bound.texture).describe(bound.texture);
  if (!bound.constants.empty()) {
    return {.data = const_cast<std::byte*>(bound.constants.data()),
            .size = static_cast<uint32_t>(bound.constants.size())};
  }
  if (bound.buffer.storage == nullptr) return {};
  const auto bytes = static_cast<uint32_t>(bound.buffer.size);
  host::Descriptor descriptor{.data = addressOf(bound.buffer), .size = bytes};
  descriptor.borrowed = static_cast<const HostMemory*>(bound.buffer.storage)->borrowed();
  if (bound.counter != nullptr) descriptor.counter = reinterpret_cast<uint32_t*>(addressOf({bound.counter}));
  if (resource.kind == ResourceKind::StructuredBuffer) descriptor.size /= std::max(resource.element.size, 1U);
  if (resource.kind == ResourceKind::TypedBuffer) {
    descriptor.size /= formatInfo(bound.format).bytes;
    descriptor.mipCount = 1;
    descriptor.mips[0] = {descriptor.size, 1, 1, 0, bytes, bytes};
  }
  return descriptor;
}

/// A kernel's code for one set of formats and samplers.
class Specialized {
 public:
  explicit Specialized(std::function<HostBackend::Executable()> compile) : compile_(std::move(compile)) {
    process::isolated([&] { executable_ = compile_(); });
  }
  Specialized(const Specialized&) = delete;
  ~Specialized() {
    if (inUse_) process::abandon(executable_);
  }

  void prepare(const host::Dispatch& dispatch) { call(executable_.prepare, dispatch); }
  void run(const host::Dispatch& dispatch) { call(executable_.run, dispatch); }

 private:
  void call(const std::function<void(const host::Dispatch&)>& function, const host::Dispatch& dispatch) {
    // Calls take turns, so this is a forked child, and a thread that it lacks left the executable in mid-run.
    if (inUse_) {
      process::abandon(executable_);
      process::isolated([&] { executable_ = compile_(); });
    }
    inUse_ = true;
    try {
      function(dispatch);
    } catch (...) {
      inUse_ = false;
      throw;
    }
    inUse_ = false;
  }

  std::function<HostBackend::Executable()> compile_;
  HostBackend::Executable executable_;
  bool inUse_ = false;
};

class HostLaunch : public Launch {
 public:
  HostLaunch(HostBackend& backend, Specialized& executable, const EntryPointInfo& entry, const Bindings& bindings)
      : backend_(backend), executable_(executable), name_(entry.name), bindings_(bindings.size()) {
    size_t count = 0;
    for (const std::vector<Bound>& elements : bindings) count += elements.size();
    descriptors_.reserve(count);
    for (size_t index = 0; index < bindings.size(); ++index) {
      const ResourceInfo& resource = entry.resources[index];
      if (resource.kind == ResourceKind::DeviceMemory) deviceMemory_ = &bindings_[index];
      if (resource.kind == ResourceKind::Sampler || bindings[index].empty()) continue;
      bindings_[index] = {descriptors_.data() + descriptors_.size(), static_cast<uint32_t>(bindings[index].size())};
      for (const Bound& bound : bindings[index]) {
        descriptors_.push_back(describe(resource, bound));
        if (bound.texture.storage != nullptr && textureOf(bound.texture).compressed()) {
          compressed_.push_back(&textureOf(bound.texture));
        }
      }
    }
    dispatch_ = {.bindings = bindings_.data(), .cancel = &backend.cancellation.raised};
  }

  void prepare(const Size3& groups) override {
    dispatch_.groups = groups;
    const auto memory = bindDeviceMemory();
    executable_.prepare(dispatch_);
  }

  void dispatch(const Size3& groups) override {
    for (HostTexture* texture : compressed_) texture->refresh();
    dispatch_.groups = groups;
    const auto memory = bindDeviceMemory();
    executable_.run(dispatch_);
  }

  void dispatchIndirect(const BufferRange& arguments) override {
    Size3 groups;
    std::memcpy(groups.data(), addressOf(arguments), sizeof groups);
    if (checkGroupCounts(groups, name_)) dispatch(groups);
  }

 private:
  /// The result must live until the dispatch ends.
  std::shared_ptr<const AddressTable::Snapshot> bindDeviceMemory() {
    if (deviceMemory_ == nullptr) return nullptr;
    std::shared_ptr<const AddressTable::Snapshot> memory = backend_.deviceMemory();
    *deviceMemory_ = {memory->windows.data(), static_cast<uint32_t>(memory->windows.size())};
    dispatch_.hasLargeAllocation = memory->hasLargeAllocation;
    return memory;
  }

  HostBackend& backend_;
  Specialized& executable_;
  std::string_view name_;
  std::vector<host::Descriptor> descriptors_;
  std::vector<host::Binding> bindings_;
  host::Binding* deviceMemory_ = nullptr;  ///< Among those, if the kernel uses addresses.
  std::vector<HostTexture*> compressed_;
  host::Dispatch dispatch_;
};

class HostCode : public Code {
 public:
  HostCode(HostBackend& backend, const ir::Kernel& kernel) : backend_(backend), kernel_(kernel) {}

  std::unique_ptr<Launch> bind(const Bindings& bindings) override {
    texel::Specialization specialization = specializationOf(kernel_.entry, bindings);
    auto known = executables_.find(specialization);
    if (known == executables_.end()) {
      const auto compile = [this, specialization] {
        ir::Kernel lowered = kernel_.clone();
        RUN_PASS(texel::lowerTextures, lowered, specialization);
        return backend_.compile(std::move(lowered));
      };
      const process::DelayFork delay;
      known = executables_.try_emplace(std::move(specialization), compile).first;
    }
    return std::make_unique<HostLaunch>(backend_, known->second, kernel_.entry, bindings);
  }

 private:
  HostBackend& backend_;
  const ir::Kernel& kernel_;
  std::map<texel::Specialization, Specialized> executables_;
};

/// Calls `visit(row, index, bytes)` for each row of a range of one mip.
template <class Visitor>
void forEachRow(const TextureRange& range, const Visitor& visit) {
  const size_t bytes = range.shape.rowBytes(0);
  const size_t rows = size_t{range.shape.rowCount(0)} * range.shape.size[2];
  for (size_t index = 0; index < rows; ++index) visit(textureOf(range).row(range, index), index, bytes);
}

/// `bytes` is a multiple of the pattern's size.
void repeat(std::span<const std::byte> pattern, std::byte* to, size_t bytes) {
  std::memcpy(to, pattern.data(), pattern.size());
  // The copies double in size for as long as their source fits the first cache.
  constexpr size_t kCachedBytes = 8192;
  size_t step = pattern.size();
  for (size_t done = step; done < bytes; done += step) {
    if (done <= kCachedBytes) step = done;
    std::memcpy(to + done, to, std::min(step, bytes - done));
  }
}

}  // namespace

std::unique_ptr<Storage> HostBackend::createBuffer(size_t bytes) { return std::make_unique<HostMemory>(bytes); }

std::unique_ptr<Storage> HostBackend::createTexture(const TextureShape& shape) {
  return std::make_unique<HostTexture>(shape);
}

std::unique_ptr<Storage> HostBackend::wrapBuffer(std::span<std::byte> memory) {
  return std::make_unique<HostMemory>(memory);
}

std::unique_ptr<Storage> HostBackend::wrapTexture(const TextureShape& shape, std::span<std::byte> memory) {
  if (formatInfo(shape.format).compressed()) return nullptr;
  return std::make_unique<HostTexture>(shape, memory);
}

uint64_t HostBackend::deviceAddress(Storage& buffer) { return addresses_.addressOf(static_cast<HostMemory&>(buffer)); }

void HostBackend::write(const BufferRange& to, const std::byte* from) { std::memmove(addressOf(to), from, to.size); }

void HostBackend::read(const BufferRange& from, std::byte* to) { std::memmove(to, addressOf(from), from.size); }

void HostBackend::copy(const BufferRange& from, const BufferRange& to) { write(to, addressOf(from)); }

void HostBackend::fill(const BufferRange& range, uint32_t word) {
  repeat(std::as_bytes(std::span(&word, 1)), addressOf(range), range.size);
}

void HostBackend::write(const TextureRange& to, const std::byte* from) {
  forEachRow(to, [&](std::byte* row, size_t index, size_t bytes) { std::memmove(row, from + index * bytes, bytes); });
  textureOf(to).changed();
}

void HostBackend::read(const TextureRange& from, std::byte* to) {
  forEachRow(from, [&](std::byte* row, size_t index, size_t bytes) { std::memmove(to + index * bytes, row, bytes); });
}

void HostBackend::copy(const TextureRange& from, const TextureRange& to) {
  forEachRow(to, [&](std::byte* row, size_t index, size_t bytes) {
    std::memcpy(row, textureOf(from).row(from, index), bytes);
  });
  textureOf(to).changed();
}

void HostBackend::fill(const TextureRange& range, std::span<const std::byte> texel) {
  forEachRow(range, [&](std::byte* row, size_t, size_t bytes) { repeat(texel, row, bytes); });
  textureOf(range).changed();
}

std::unique_ptr<Code> HostBackend::load(const ir::Kernel& kernel) { return std::make_unique<HostCode>(*this, kernel); }

void HostBackend::startTimer() { timerStart_ = std::chrono::steady_clock::now(); }

double HostBackend::stopTimer() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - timerStart_).count();
}

}  // namespace wavelane::runtime
