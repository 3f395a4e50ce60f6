// From a request to a resource. Each function throws InputError for a request that cannot be met.
#pragma once

#include <array>

#include "resolver/request.h"
#include "resolver/typed_resource.h"

namespace wavelane::resolver {

/// What a request is read against. Either may be null.
struct Context {
  const ResourceInfo* variable = nullptr;  ///< The one that the resource is to be bound to.
  const TypedResource* model = nullptr;    ///< What it is to be like, or a view of.
};

/// A buffer, a texture, a view or a sampler, with its first contents.
TypedResource resolve(const Device& device, const Request& request, const Context& context = {});

/// For a request that is known to be for a texture, the same in two steps. The first reads its file, with no device.
struct LoadedTexture {
  io::Image image;  ///< With no bytes, unless the request has a source.
  uint32_t mips;
};
LoadedTexture loadTexture(const Request& request, const Context& context = {});
TypedResource createTexture(const Device& device, const Request& request, LoadedTexture loaded);

/// Whether the variable is one whole block or parameter, however many threads there are.
bool isSingleElement(const ResourceInfo& variable);
/// Gives an output an element for each thread.
void sizeForThreads(Request& request, const ResourceInfo& variable, std::array<uint64_t, 3> threads);

}  // namespace wavelane::resolver
