#include "runtime/loaded_entry.h"

#include <array>
#include <vector>

#include "process/isolation.h"

namespace wavelane::runtime {

std::shared_ptr<LoadedEntry> LoadedEntry::of(DeviceState& device, const Program& program, const Entry& entry) {
  if (const auto known = device.loaded.find(&entry); known != device.loaded.end()) {
    if (std::shared_ptr<LoadedEntry> alive = known->second.lock()) return alive;
  }
  const auto made = std::make_shared<LoadedEntry>(device, program, entry);
  const process::DelayFork delay;
  device.loaded[&entry] = made;
  return made;
}

LoadedEntry::LoadedEntry(DeviceState& owner, Program source, const Entry& loaded)
    : device(owner), program(std::move(source)), entry(&loaded) {
  Backend& backend = *device.backend;
  process::isolated([&] {
    if (!backend.keepsDebugOutput() && !entry->kernel.messages.empty()) {
      lowered = entry->kernel.clone();
      debugOutput = debug::lowerDebugOutput(*lowered);
    }
    code = backend.load(lowered ? *lowered : entry->kernel);
  });
  if (debugOutput) debugBuffer = backend.createBuffer(debug::kBufferBytes);
}

LoadedEntry::~LoadedEntry() {
  // Unloading machine code takes locks of the whole process.
  const process::DelayFork delay;
  code.reset();
  device.loaded.erase(entry);
}

void LoadedEntry::clearDebugOutput() {
  if (dirtyDebugBytes != 0) device.backend->fill(debugRange(dirtyDebugBytes), 0);
  dirtyDebugBytes = debug::kBufferBytes;
}

void LoadedEntry::collectDebugOutput() {
  // Each read waits for a GPU, so the first takes a few records along with the header.
  constexpr size_t kFirstBytes = 512;
  Backend& backend = *device.backend;
  std::array<std::byte, kFirstBytes> first;
  backend.read(debugRange(first.size()), first.data());
  dirtyDebugBytes = debug::usedBytes(first);
  if (dirtyDebugBytes == 0) return;
  std::vector<std::byte> bytes(first.begin(), first.end());
  if (dirtyDebugBytes > bytes.size()) {
    bytes.resize(dirtyDebugBytes);
    backend.read(debugRange(bytes.size()), bytes.data());
  }
  backend.report.append(debugOutput->decode(bytes));
}

}  // namespace wavelane::runtime
