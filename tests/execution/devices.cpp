#include "execution/devices.h"

#include <map>
#include <random>

#include "execution/round_trip.h"

namespace wavelane::execution {
namespace {

/// Closes the devices before the process starts to unload their drivers.
class Devices : public testing::Environment {
 public:
  void TearDown() override { open.clear(); }
  std::map<std::string, Device> open;
};

auto* const kDevices = static_cast<Devices*>(testing::AddGlobalTestEnvironment(new Devices));

}  // namespace

Device Target::open(const DeviceOptions& options) const {
  Device opened(device, options);
  if (roundTrip) addRoundTrip(opened);
  return opened;
}

const Device& deviceFor(const Target& target) {
  if (!kDevices->open.contains(target.name())) kDevices->open.emplace(target.name(), target.open(target.options()));
  return kDevices->open.at(target.name());
}

std::vector<uint32_t> randomWords(size_t count, uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<uint32_t> words(count);
  for (uint32_t& word : words) word = random();
  return words;
}

std::vector<float> randomFloats(size_t count, uint32_t seed) {
  std::vector<float> values;
  for (uint32_t word : randomWords(count, seed)) values.push_back(static_cast<float>(word >> 8) * 0x1p-24F);
  return values;
}

}  // namespace wavelane::execution
