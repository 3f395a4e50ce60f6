#pragma once

#include "wavelane/format.h"

namespace wavelane::texel {

/// The format of a texture or a typed buffer where nothing but the shader says what it is.
inline Format defaultFormat(const ResourceInfo& resource) {
  return resource.format != Format::Unknown ? resource.format : naturalFormat(resource.element);
}

}  // namespace wavelane::texel
