#pragma once

#include <span>

#include "resolver/contents.h"
#include "wavelane/kernel.h"

namespace wavelane::resolver {

/// A resource on a device, with the form that says what its bytes mean.
struct TypedResource {
  Contents download() const;
  void upload(std::span<const std::byte> bytes) const;
  void clear(std::span<const Number> value) const;
  /// Its texels, or its elements.
  Size3 extent() const;
  /// Of a buffer.
  size_t stride() const;
  /// These two throw InputError for anything else.
  const Buffer& buffer() const;
  const Texture& texture() const;

  Resource resource;
  Contents form;
};

}  // namespace wavelane::resolver
