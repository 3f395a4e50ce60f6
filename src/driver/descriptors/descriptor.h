#pragma once

#include <memory>

#include "runtime/backend/backend.h"

namespace wavelane::driver {

/// One element of a binding. A null descriptor, or one that was never written, binds nothing.
struct Descriptor {
  runtime::Bound bound;
  /// What keeps the storage of `bound` alive. An application may destroy a resource and leave its descriptors, so a
  /// dispatch takes them as null once this has expired.
  std::weak_ptr<const void> owner;
};

}  // namespace wavelane::driver
