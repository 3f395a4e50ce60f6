#include <algorithm>

#include "back/debug/debug_output.h"
#include "runtime/arguments.h"
#include "runtime/backend/limits.h"

namespace wavelane {
namespace runtime {

namespace {

Size3 onThreeAxes(std::initializer_list<uint32_t> counts) {
  if (counts.size() < 1 || counts.size() > 3) refuse("a dispatch takes one to three counts, not {}", counts.size());
  Size3 size = {1, 1, 1};
  std::ranges::copy(counts, size.begin());
  return size;
}

}  // namespace

/// An entry point on a device, which all its kernels share.
struct LoadedEntry {
  LoadedEntry(std::shared_ptr<DeviceState> owner, Program source, const Entry& loaded)
      : device(std::move(owner)), program(std::move(source)), entry(&loaded) {
    const auto backend = device->access();
    if (!backend->keepsDebugOutput() && !entry->kernel.messages.empty()) {
      lowered = entry->kernel.clone();
      debugOutput = debug::lowerDebugOutput(*lowered);
    }
    if (debugOutput) debugBuffer = backend->createBuffer(debug::kBufferBytes);
    code = backend->load(lowered ? *lowered : entry->kernel);
  }

  ~LoadedEntry() {
    const auto backend = device->access();
    code.reset();
    debugBuffer.reset();
    const auto self = device->loaded.find(entry);
    if (self != device->loaded.end() && self->second.expired()) device->loaded.erase(self);
  }

  BufferRange debugRange(size_t bytes) const { return {debugBuffer.get(), 0, bytes}; }

  /// Moves what the latest dispatch printed into the device's report.
  void collectDebugOutput() const {
    Backend& backend = *device->backend;
    std::vector<std::byte> bytes(debug::kHeaderBytes);
    backend.read(debugRange(bytes.size()), bytes.data());
    if (std::ranges::all_of(bytes, [](std::byte byte) { return byte == std::byte{}; })) return;
    bytes.resize(debug::kBufferBytes);
    backend.read(debugRange(bytes.size()), bytes.data());
    backend.fill(debugRange(debug::kHeaderBytes), 0);
    backend.report.append(debugOutput->decode(bytes));
  }

  std::shared_ptr<DeviceState> device;
  Program program;
  const Entry* entry;
  std::optional<ir::Kernel> lowered;
  std::optional<debug::Output> debugOutput;
  std::unique_ptr<Storage> debugBuffer;
  std::unique_ptr<Code> code;
};

}  // namespace runtime

struct Kernel::State {
  explicit State(std::shared_ptr<runtime::LoadedEntry> entry)
      : loaded(std::move(entry)), device(*loaded->device), arguments(*loaded->entry, device) {}
  ~State() { invalidate(); }

  void invalidate() {
    if (!launch) return;
    const auto backend = device.access();
    launch.reset();
  }

  void prepare() {
    if (launch) return;
    runtime::Arguments::Validated validated = arguments.validate();
    if (loaded->debugOutput) validated.bindings.push_back({{.buffer = loaded->debugRange(debug::kBufferBytes)}});
    bindings = std::move(validated.bindings);
    mirrors = std::move(validated.mirrors);
    launch = loaded->code->bind(bindings);
  }

  template <class Dispatch>
  void run(const Dispatch& dispatch) {
    const auto backend = device.access();
    prepare();
    device.throwIfCancelled();
    for (const auto& mirror : mirrors) mirror.allocation->upload();
    dispatch(*launch);
    for (const auto& mirror : mirrors) {
      if (mirror.written) mirror.allocation->download();
    }
    if (loaded->debugOutput) loaded->collectDebugOutput();
    device.deliverReport();
    device.throwIfCancelled();
  }

  std::shared_ptr<runtime::LoadedEntry> loaded;
  runtime::DeviceState& device;
  runtime::Arguments arguments;
  runtime::Bindings bindings;
  std::vector<runtime::Arguments::Mirror> mirrors;
  std::unique_ptr<runtime::Launch> launch;  ///< Null until the arguments have been validated.
};

Kernel::Kernel(const Device& device, const Program& program, std::string_view entryPoint) {
  const runtime::Entry& entry = program.state()->entry(entryPoint);
  const auto backend = device.state()->access();
  std::shared_ptr<runtime::LoadedEntry> loaded = device.state()->loaded[&entry].lock();
  if (!loaded) {
    loaded = std::make_shared<runtime::LoadedEntry>(device.state(), program, entry);
    device.state()->loaded[&entry] = loaded;
  }
  state_ = std::make_unique<State>(std::move(loaded));
}

Kernel::Kernel(Kernel&&) noexcept = default;
Kernel& Kernel::operator=(Kernel&&) noexcept = default;
Kernel::~Kernel() = default;

const EntryPointInfo& Kernel::info() const { return state_->loaded->entry->kernel.entry; }

bool Kernel::reads(Slot slot) const { return (state_->loaded->entry->traits.at(slot.resource) & ir::kReads) != 0; }
bool Kernel::writes(Slot slot) const { return (state_->loaded->entry->traits.at(slot.resource) & ir::kWrites) != 0; }

Kernel& Kernel::bind(std::string_view name, const Resource& resource) {
  return bind(slotNamed(info(), name), resource);
}

Kernel& Kernel::bind(Slot slot, const Resource& resource) {
  if (state_->arguments.isBound(slot, resource)) return *this;
  state_->invalidate();
  state_->arguments.bind(slot, resource);
  return *this;
}

Kernel& Kernel::bind(std::string_view name, const std::vector<Resource>& resources) {
  Slot slot = slotNamed(info(), name);
  state_->invalidate();
  state_->arguments.unbind(slot.resource);
  for (const Resource& resource : resources) {
    state_->arguments.bind(slot, resource);
    ++slot.element;
  }
  return *this;
}

void Kernel::reset() { state_ = std::make_unique<State>(state_->loaded); }

Kernel& Kernel::set(std::string_view name, std::span<const Number> values) {
  state_->arguments.set(name, values);
  return *this;
}

void Kernel::prepare(const Size3& groups) {
  const auto backend = state_->device.access();
  state_->prepare();
  if (runtime::checkGroupCounts(groups, info().name)) state_->launch->prepare(groups);
}

void Kernel::dispatch(const Size3& groups) {
  const bool any = runtime::checkGroupCounts(groups, info().name);
  state_->run([&](runtime::Launch& launch) {
    if (any) launch.dispatch(groups);
  });
}

void Kernel::dispatch(std::initializer_list<uint32_t> groups) { dispatch(runtime::onThreeAxes(groups)); }
void Kernel::dispatchThreads(std::initializer_list<uint32_t> threads) {
  dispatchThreads(runtime::onThreeAxes(threads));
}

Size3 Kernel::groupsFor(const Size3& threads) const {
  Size3 groups;
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint32_t side = info().groupSize[axis];
    groups[axis] = threads[axis] / side + (threads[axis] % side != 0 ? 1 : 0);
  }
  return groups;
}

void Kernel::dispatchIndirect(const Buffer& arguments, size_t offset) {
  const runtime::View& view = *arguments.view();
  if (&view.device() != &state_->device) refuse("the buffer of group counts belongs to another device");
  if (offset % 4 != 0 || offset > arguments.size() || arguments.size() - offset < sizeof(Size3)) {
    refuse("a buffer of {} bytes has no three aligned words of group counts at offset {}", arguments.size(), offset);
  }
  state_->run([&](runtime::Launch& launch) {
    view.allocation->upload();
    launch.dispatchIndirect({view.buffer.storage, view.buffer.offset + offset, sizeof(Size3)});
  });
}

std::string Kernel::list(Listing listing) {
  const runtime::Bindings bindings = state_->arguments.validate().bindings;
  return runtime::listKernel(state_->loaded->entry->kernel, &bindings, listing, state_->device.options);
}

}  // namespace wavelane
