// A job's resources on a device.
#pragma once

#include <vector>

#include "job/contents.h"
#include "job/plan.h"

namespace wavelane::job {

struct Held {
  Contents download() const;
  void upload(std::span<const std::byte> bytes) const;
  void clear(std::span<const Number> value) const;
  /// Its texels, or its elements.
  Size3 extent() const;
  /// These two throw InputError for anything else.
  const Buffer& buffer() const;
  const Texture& texture() const;

  Resource resource;
  Contents form;
  ResourceId owner;  ///< Itself, or what it is a view of.
};

/// With their first contents, in the job's order.
std::vector<Held> createResources(const Plan& plan, const Device& device);

}  // namespace wavelane::job
