// Buffers' addresses, which a job can only name: a device settles them.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "job/job.h"
#include "job/node.h"

namespace wavelane::job {

using FindResource = std::function<std::optional<ResourceId>(const std::string& name)>;
/// Gives the address that a buffer has on the device.
using Locate = std::function<uint64_t(const Address&)>;

/// For a scalar that is "NAME", "NAME + BYTES" or "NAME - BYTES" and names a resource.
std::optional<Address> parseAddress(const Node& node, const FindResource& find);

/// The numbers of a setting with its addresses in place. In a constant of 32-bit integers, each takes two.
std::vector<Number> withAddresses(const Setting& setting, const DataType& type, const Locate& locate);

/// Every buffer whose address the job takes, in ascending order.
std::vector<ResourceId> addressedResources(const Job& job);

}  // namespace wavelane::job
