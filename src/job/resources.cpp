#include "job/resources.h"

#include <optional>

#include "resolver/resolve.h"

namespace wavelane::job {
namespace {

constexpr size_t kMaxChain = 64;

/// Makes each resource once, after its model.
class Factory {
 public:
  Factory(const Plan& plan, const Device& device) : plan_(plan), device_(device), made_(plan.job().resources.size()) {}

  const Held& make(ResourceId id, size_t depth = 0) {
    if (made_[id]) return *made_[id];
    const ResourceSpec& spec = plan_.job().resources[id];
    if (depth == kMaxChain) {
      spec.place.fail("'{}' is defined in terms of itself, or of over {} others", spec.name, kMaxChain);
    }
    const Held* model = spec.model ? &make(*spec.model, depth + 1) : nullptr;
    const auto resolve = [&] { return resolver::resolve(device_, spec, {plan_.declaration(id), model}); };
    made_[id] = Held{spec.place.blame(resolve, spec.name), spec.view ? model->owner : id};
    return *made_[id];
  }

 private:
  const Plan& plan_;
  const Device& device_;
  std::vector<std::optional<Held>> made_;
};

}  // namespace

uint64_t Held::locate(const Address& address) const {
  return address.place.blame([&] { return buffer().address(); }) + address.offset;
}

std::vector<Held> createResources(const Plan& plan, const Device& device) {
  Factory factory(plan, device);
  std::vector<Held> resources;
  for (ResourceId id = 0; id < plan.job().resources.size(); ++id) resources.push_back(factory.make(id));
  for (ResourceId id = 0; id < resources.size(); ++id) {
    for (const Address& address : plan.job().resources[id].addresses) {
      const uint64_t value = resources[address.resource].locate(address);
      address.place.blame([&] { resources[id].buffer().writeBytes(std::as_bytes(std::span(&value, 1)), address.at); });
    }
  }
  return resources;
}

}  // namespace wavelane::job
