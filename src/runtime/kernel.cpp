#include <algorithm>

#include "runtime/backend/limits.h"
#include "runtime/binding/arguments.h"
#include "runtime/loaded_entry.h"

namespace wavelane {
namespace {

using runtime::Backend;

Size3 onThreeAxes(std::initializer_list<uint32_t> counts) {
  if (counts.size() < 1 || counts.size() > 3) refuse("a dispatch takes one to three counts, not {}", counts.size());
  Size3 size = {1, 1, 1};
  std::ranges::copy(counts, size.begin());
  return size;
}

}  // namespace

struct Kernel::State {
  State(std::shared_ptr<runtime::DeviceState> owner, std::shared_ptr<runtime::LoadedEntry> entry)
      : device(std::move(owner)), loaded(std::move(entry)), arguments(*loaded->entry, *device) {}

  ~State() {
    invalidate();
    device->dispose(loaded);
  }

  void invalidate() { device->dispose(launch); }

  /// It needs the device's turn.
  void prepare() {
    if (!launch) bind();
  }

  void bind() {
    runtime::Arguments::Validated validated = arguments.validate();
    bindings = std::move(validated.bindings);
    mirrors = std::move(validated.mirrors);
    launch = loaded->kernel.bind(bindings);
  }

  template <class Dispatch>
  void run(const Dispatch& dispatch) {
    const auto turn = device->hold();
    runtime::Cancellation& cancellation = device->backend->cancellation;
    device->run([&](Backend&) {
      prepare();
      if (cancellation.raised) cancellation.stop();
      for (const auto& mirror : mirrors) mirror.allocation->upload();
      loaded->kernel.run([&] { dispatch(*launch); });
      for (const auto& mirror : mirrors) {
        if (mirror.written) mirror.allocation->download();
      }
    });
    const bool cancelled = cancellation.raised;
    if (device->hasReport()) device->deliverReport();
    if (cancelled) cancellation.stop();
  }

  std::shared_ptr<runtime::DeviceState> device;
  std::shared_ptr<runtime::LoadedEntry> loaded;
  runtime::Arguments arguments;
  runtime::Bindings bindings;
  std::vector<runtime::Arguments::Mirror> mirrors;
  std::unique_ptr<runtime::Launch> launch;  ///< Null until the arguments have been validated.
};

Kernel::Kernel(const Device& device, const Program& program, std::string_view entryPoint) {
  const uint32_t asked = device.state()->options.waveSize;
  const uint32_t waveSize = asked != 0 ? asked : device.state()->backend->nativeWaveSize();
  const runtime::Entry& entry = program.state()->entry(entryPoint, waveSize);
  device.state()->use([&](Backend&) {
    state_ = std::make_unique<State>(device.state(), runtime::LoadedEntry::of(*device.state(), program, entry));
  });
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

void Kernel::reset() { state_ = std::make_unique<State>(state_->device, state_->loaded); }

Kernel& Kernel::set(std::string_view name, std::span<const Number> values) {
  state_->arguments.set(name, values);
  return *this;
}

void Kernel::prepare(const Size3& groups) {
  state_->device->use([&](Backend&) {
    state_->prepare();
    if (runtime::checkGroupCounts(groups, info().name)) state_->launch->prepare(groups);
  });
}

void Kernel::dispatch(const Size3& groups) {
  const bool any = runtime::checkGroupCounts(groups, info().name);
  state_->run([&](runtime::Launch& launch) {
    if (any) launch.dispatch(groups);
  });
}

void Kernel::dispatch(std::initializer_list<uint32_t> groups) { dispatch(onThreeAxes(groups)); }
void Kernel::dispatchThreads(std::initializer_list<uint32_t> threads) { dispatchThreads(onThreeAxes(threads)); }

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
  if (&view.device() != state_->device.get()) refuse("the buffer of group counts belongs to another device");
  if (offset % 4 != 0 || offset > arguments.size() || arguments.size() - offset < sizeof(Size3)) {
    refuse("a buffer of {} bytes has no three aligned words of group counts at offset {}", arguments.size(), offset);
  }
  state_->run([&](runtime::Launch& launch) {
    view.allocation->upload();
    launch.dispatchIndirect({view.buffer.storage, view.buffer.offset + offset, sizeof(Size3)});
  });
}

std::string Kernel::list(Listing listing) {
  runtime::Bindings bindings;
  state_->device->use([&](Backend&) { bindings = state_->arguments.validate().bindings; });
  return runtime::listKernel(state_->loaded->entry->kernel, &bindings, listing, state_->device->options);
}

}  // namespace wavelane
