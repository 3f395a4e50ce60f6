#include "runtime/host/overlaps.h"

#include <algorithm>

namespace wavelane::runtime {
namespace {

struct Span {
  const std::byte* begin;
  const std::byte* end;
};

/// Calls `visit` with the span of each of a resource's views that is not empty. A texture's takes in its padding.
template <class Visitor>
void forEachSpan(const host::Binding& described, const std::vector<Bound>& elements, const Visitor& visit) {
  for (uint32_t i = 0; i < described.count; ++i) {
    const host::Descriptor& view = described.descriptors[i];
    const size_t bytes = elements[i].buffer.storage != nullptr ? elements[i].buffer.size : host::texelSpan(view);
    if (bytes != 0) visit(Span{view.data, view.data + bytes});
  }
}

}  // namespace

std::vector<uint32_t> findOverlappedInputs(const EntryPointInfo& entry, const host::Binding* described,
                                           const Bindings& bindings) {
  std::vector<Span> written;
  for (uint32_t index = 0; index < bindings.size(); ++index) {
    if (entry.resources[index].writable)
      forEachSpan(described[index], bindings[index], [&](const Span& span) { written.push_back(span); });
  }
  // Raising each end to the greatest so far adds no byte to their union, and lets one search answer for a span.
  std::ranges::sort(written, {}, &Span::begin);
  for (size_t i = 1; i < written.size(); ++i) written[i].end = std::max(written[i].end, written[i - 1].end);

  std::vector<uint32_t> inputs;
  for (uint32_t index = 0; index < bindings.size(); ++index) {
    if (entry.resources[index].writable) continue;
    bool overlaps = false;
    forEachSpan(described[index], bindings[index], [&](const Span& span) {
      const auto later = std::ranges::lower_bound(written, span.end, {}, &Span::begin);
      overlaps |= later != written.begin() && std::prev(later)->end > span.begin;
    });
    if (overlaps) inputs.push_back(index);
  }
  return inputs;
}

}  // namespace wavelane::runtime
