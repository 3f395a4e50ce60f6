#include "runtime/host/host_backend.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>

#include "passes/address_by_bytes.h"
#include "passes/run_pass.h"
#include "process/fork.h"
#include "process/isolation.h"
#include "runtime/backend/limits.h"
#include "runtime/backend/specialization.h"
#include "runtime/host/memory.h"
#include "runtime/host/overlaps.h"

namespace wavelane::runtime {
namespace {

uint32_t bytesOf(const Bound& bound) {
  return static_cast<uint32_t>(std::min(bound.buffer.size, host::kMaxResourceBytes));
}

host::Descriptor describe(const ResourceInfo& resource, const Bound& bound) {
  if (bound.texture.storage != nullptr) return textureOf(bound.texture).describe(bound.texture);
  if (!bound.constants.empty()) {
    return {.data = const_cast<std::byte*>(bound.constants.data()),
            .size = static_cast<uint32_t>(bound.constants.size())};
  }
  if (bound.buffer.storage == nullptr) return {};
  const uint32_t bytes = bytesOf(bound);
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

/// The resources whose bindings go beyond Direct3D's rules, in ascending order. Code that allows for some is right
/// without them too.
struct Irregularities {
  std::vector<uint32_t> overlapped;  ///< See overlaps.h.
  std::vector<uint32_t> partial;     ///< See findPartialElements.

  bool empty() const { return overlapped.empty() && partial.empty(); }
  bool includes(const Irregularities& other) const {
    return std::ranges::includes(overlapped, other.overlapped) && std::ranges::includes(partial, other.partial);
  }
  Irregularities with(const Irregularities& other) const {
    Irregularities both;
    std::ranges::set_union(overlapped, other.overlapped, std::back_inserter(both.overlapped));
    std::ranges::set_union(partial, other.partial, std::back_inserter(both.partial));
    return both;
  }
};

/// A kernel's code for one set of formats and samplers, and of irregularities.
class Specialized {
 public:
  Specialized(std::function<HostBackend::Executable()> compile, Irregularities allowed)
      : compile_(std::move(compile)), allowed_(std::move(allowed)) {
    process::isolated([&] { executable_ = compile_(); });
  }
  Specialized(const Specialized&) = delete;
  ~Specialized() {
    if (running_) process::abandon(executable_);
  }

  const Irregularities& allowed() const { return allowed_; }
  void prepare(const host::Dispatch* dispatch) { executable_.prepare(dispatch); }

  void run(const host::Dispatch& dispatch) {
    // Dispatches take turns, so this is a forked child, and a thread that it lacks left the executable in mid-run.
    if (running_) {
      process::abandon(executable_);
      process::isolated([&] { executable_ = compile_(); });
    }
    running_ = true;
    try {
      executable_.run(dispatch);
    } catch (...) {
      running_ = false;
      throw;
    }
    running_ = false;
  }

 private:
  std::function<HostBackend::Executable()> compile_;
  Irregularities allowed_;
  HostBackend::Executable executable_;
  bool running_ = false;
};

/// What the host's back ends read of a kernel's bindings.
struct Descriptors {
  Descriptors(const EntryPointInfo& entry, const Bindings& bound, std::vector<texel::StateTable> states)
      : bindings(bound.size() + states.size()), tables(std::move(states)) {
    size_t count = tables.size();
    for (const std::vector<Bound>& elements : bound) count += elements.size();
    views.reserve(count);
    for (size_t index = 0; index < bound.size(); ++index) {
      const ResourceInfo& resource = entry.resources[index];
      if (resource.kind == ResourceKind::DeviceMemory) deviceMemory = &bindings[index];
      if (resource.kind == ResourceKind::Sampler || bound[index].empty()) continue;
      bindings[index] = {views.data() + views.size(), static_cast<uint32_t>(bound[index].size())};
      for (const Bound& element : bound[index]) {
        views.push_back(describe(resource, element));
        if (element.texture.storage != nullptr && textureOf(element.texture).isDerived()) {
          derived.push_back(&textureOf(element.texture));
        }
      }
    }
    for (size_t index = 0; index < tables.size(); ++index) {
      texel::StateTable& table = tables[index];
      views.push_back(
          {.data = reinterpret_cast<std::byte*>(table.data()), .size = static_cast<uint32_t>(table.size())});
      bindings[bound.size() + index] = {&views.back(), 1};
    }
  }

  /// For a structured buffer that the code takes as raw.
  void countBytes(uint32_t resource, const std::vector<Bound>& elements) {
    for (size_t i = 0; i < elements.size(); ++i)
      views[bindings[resource].descriptors - views.data() + i].size = bytesOf(elements[i]);
  }

  std::vector<host::Descriptor> views;
  std::vector<host::Binding> bindings;
  host::Binding* deviceMemory = nullptr;  ///< Among those, if the kernel uses addresses.
  std::vector<HostTexture*> derived;
  std::vector<texel::StateTable> tables;  ///< The last of the bindings.
};

class HostLaunch : public Launch {
 public:
  HostLaunch(HostBackend& backend, Specialized& executable, std::string_view name, Descriptors descriptors)
      : backend_(backend), executable_(executable), name_(name), descriptors_(std::move(descriptors)) {}

  void prepare(const Size3& groups) override {
    host::Dispatch dispatch = dispatchOf({}, groups);
    const auto memory = bindDeviceMemory(dispatch);
    executable_.prepare(&dispatch);
  }

  void dispatch(const Size3& groups) override { dispatchFrom({}, groups); }

  void dispatchFrom(const Size3& first, const Size3& groups) override {
    for (size_t axis = 0; axis < 3; ++axis) {
      const uint64_t end = uint64_t{first[axis]} + groups[axis];
      if (end > kMaxGroups)
        refuse("the groups of '{}' end at {} along {}; the limit is {}", name_, end, "xyz"[axis], kMaxGroups);
    }
    for (HostTexture* texture : descriptors_.derived) texture->refresh();
    host::Dispatch dispatch = dispatchOf(first, groups);
    const auto memory = bindDeviceMemory(dispatch);
    executable_.run(dispatch);
  }

  void dispatchIndirect(const BufferRange& arguments) override {
    Size3 groups;
    std::memcpy(groups.data(), addressOf(arguments), sizeof groups);
    if (checkGroupCounts(groups, name_)) dispatch(groups);
  }

 private:
  host::Dispatch dispatchOf(const Size3& first, const Size3& groups) const {
    return {.bindings = descriptors_.bindings.data(),
            .groups = groups,
            .cancel = &backend_.cancellation.raised,
            .firstGroup = first};
  }

  /// The result must live until the dispatch ends.
  std::shared_ptr<const AddressTable::Snapshot> bindDeviceMemory(host::Dispatch& dispatch) {
    if (descriptors_.deviceMemory == nullptr) return nullptr;
    std::shared_ptr<const AddressTable::Snapshot> memory = backend_.deviceMemory();
    *descriptors_.deviceMemory = {memory->windows.data(), static_cast<uint32_t>(memory->windows.size())};
    dispatch.hasLargeAllocation = memory->hasLargeAllocation;
    return memory;
  }

  HostBackend& backend_;
  Specialized& executable_;
  std::string_view name_;
  Descriptors descriptors_;
};

class HostCode : public Code {
 public:
  HostCode(HostBackend& backend, const ir::Kernel& kernel)
      : backend_(backend), kernel_(kernel), divided_(passes::findDividedAddresses(kernel)) {}

  void prepare() override {
    const auto hasFormat = [](const ResourceInfo& resource) {
      return resource.used && !ir::isPlainBuffer(resource.kind);
    };
    if (std::ranges::any_of(kernel_.entry.resources, hasFormat)) return;
    specialized(texel::Specialization(kernel_.entry.resources.size()), {}).prepare(nullptr);
  }

  std::unique_ptr<Launch> bind(const Bindings& bindings) override {
    texel::Specialization specialization = specializationOf(kernel_.entry, bindings);
    Descriptors descriptors(kernel_.entry, bindings, texel::takeTables(specialization));
    Irregularities needed = {.partial = findPartialElements(kernel_, bindings)};
    std::erase_if(needed.partial, [&](uint32_t resource) { return std::ranges::binary_search(divided_, resource); });
    if (kernel_.memoryModel != ir::MemoryModel::Direct3D)
      needed.overlapped = findOverlappedInputs(kernel_.entry, descriptors.bindings.data(), bindings);
    Specialized& executable = specialized(specialization, std::move(needed));
    for (const uint32_t resource : executable.allowed().partial) descriptors.countBytes(resource, bindings[resource]);
    for (const uint32_t resource : divided_) descriptors.countBytes(resource, bindings[resource]);
    return std::make_unique<HostLaunch>(backend_, executable, kernel_.entry.name, std::move(descriptors));
  }

 private:
  /// Regular bindings have code of their own. All others share code for every irregularity seen so far, so the number
  /// of compilations grows with that of the resources, and not with that of their combinations.
  Specialized& specialized(const texel::Specialization& specialization, Irregularities needed) {
    const std::scoped_lock lock(mutex_);
    std::deque<Specialized>& known = executables_[specialization];
    for (Specialized& candidate : known) {
      if (candidate.allowed().empty() == needed.empty() && candidate.allowed().includes(needed)) return candidate;
    }
    if (!needed.empty()) {
      for (const Specialized& earlier : known) needed = needed.with(earlier.allowed());
    }
    const auto compile = [this, specialization, needed] {
      ir::Kernel lowered = kernel_.clone();
      RUN_PASS(texel::lowerTextures, lowered, specialization);
      RUN_PASS(passes::addressByBytes, lowered, needed.with({.partial = divided_}).partial);
      for (const uint32_t input : needed.overlapped) lowered.entry.resources[input].writable = true;
      return backend_.compile(std::move(lowered));
    };
    return known.emplace_back(compile, needed);
  }

  HostBackend& backend_;
  const ir::Kernel& kernel_;
  const std::vector<uint32_t> divided_;  ///< The structured buffers that are quicker as raw ones.
  process::ForkSafeMutex mutex_;
  std::map<texel::Specialization, std::deque<Specialized>> executables_;
};

/// The texels of a range of one mip, as the caller's memory holds them.
texel::Surface tightLike(const TextureRange& range, const std::byte* data) {
  return texel::Surface::tight(range.shape.format, range.shape.size, const_cast<std::byte*>(data));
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
  return std::make_unique<HostTexture>(shape, TextureLayout::of(shape, TextureLayout::Rows::Tight), memory.data());
}

uint64_t HostBackend::deviceAddress(Storage& buffer) { return addresses_.addressOf(static_cast<HostMemory&>(buffer)); }

void HostBackend::write(const BufferRange& to, const std::byte* from) { std::memmove(addressOf(to), from, to.size); }

void HostBackend::read(const BufferRange& from, std::byte* to) { std::memmove(to, addressOf(from), from.size); }

void HostBackend::copy(const BufferRange& from, const BufferRange& to) { write(to, addressOf(from)); }

void HostBackend::fill(const BufferRange& range, uint32_t word) {
  texel::repeat(std::as_bytes(std::span(&word, 1)), {addressOf(range), range.size});
}

void HostBackend::write(const TextureRange& to, const std::byte* from) {
  texel::copy(tightLike(to, from), surfaceOf(to));
  textureOf(to).changed();
}

void HostBackend::read(const TextureRange& from, std::byte* to) { texel::copy(surfaceOf(from), tightLike(from, to)); }

void HostBackend::copy(const TextureRange& from, const TextureRange& to) {
  texel::copy(surfaceOf(from), surfaceOf(to));
  textureOf(to).changed();
}

void HostBackend::fill(const TextureRange& range, std::span<const std::byte> texel) {
  texel::fill(surfaceOf(range), texel);
  textureOf(range).changed();
}

std::unique_ptr<Code> HostBackend::load(const ir::Kernel& kernel) { return std::make_unique<HostCode>(*this, kernel); }

void HostBackend::startTimer() { timerStart_ = std::chrono::steady_clock::now(); }

double HostBackend::stopTimer() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - timerStart_).count();
}

}  // namespace wavelane::runtime
