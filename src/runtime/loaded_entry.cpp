#include "runtime/loaded_entry.h"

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
    : device(owner), program(std::move(source)), entry(&loaded), kernel(*owner.backend, loaded.kernel) {}

LoadedEntry::~LoadedEntry() {
  const process::DelayFork delay;
  device.loaded.erase(entry);
}

}  // namespace wavelane::runtime
