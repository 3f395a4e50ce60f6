// The shapes that Vulkan's arguments come in: chains of structs, and arrays that are counted and then filled.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

namespace wavelane::driver {

/// A struct's `sType`, as a number, since it may be newer than our headers' enum.
inline uint32_t typeOf(const void* link) { return *static_cast<const uint32_t*>(link); }

/// The struct of that type in a `pNext` chain, or null.
template <class Struct>
const Struct* findInChain(const void* chain, uint32_t type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && typeOf(link) != type) link = link->pNext;
  return reinterpret_cast<const Struct*>(link);
}

template <class Struct>
Struct* findInChain(void* chain, uint32_t type) {
  return const_cast<Struct*>(findInChain<Struct>(static_cast<const void*>(chain), type));
}

/// Answers a query for an array: with its length where `out` is null, and else by `fill(out[i], items[i])` for as many
/// items as fit.
template <class Items, class Out, class Fill>
VkResult enumerate(const Items& items, uint32_t* count, Out* out, const Fill& fill) {
  const auto available = static_cast<uint32_t>(std::size(items));
  if (out == nullptr) {
    *count = available;
    return VK_SUCCESS;
  }
  *count = std::min(*count, available);
  for (uint32_t index = 0; index < *count; ++index) fill(out[index], std::data(items)[index]);
  return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

template <class Items, class Out>
VkResult enumerate(const Items& items, uint32_t* count, Out* out) {
  return enumerate(items, count, out, [](Out& to, const Out& item) { to = item; });
}

/// Cuts the text short where it must.
template <size_t Size>
void copyText(char (&to)[Size], std::string_view text) {
  to[text.copy(to, Size - 1)] = '\0';
}

}  // namespace wavelane::driver
