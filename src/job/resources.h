// A job's resources on a device.
#pragma once

#include <vector>

#include "job/plan.h"
#include "resolver/typed_resource.h"

namespace wavelane::job {

struct Held : resolver::TypedResource {
  ResourceId owner;  ///< Itself, or what it is a view of.

  /// For an address that names this resource.
  uint64_t locate(const Address& address) const;
};

/// With their first contents, in the job's order.
std::vector<Held> createResources(const Plan& plan, const Device& device);

}  // namespace wavelane::job
