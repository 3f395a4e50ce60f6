#include "runtime/host/overlaps.h"

#include <algorithm>
#include <span>

#include "ir/ir.h"

namespace wavelane::runtime {
namespace {

struct Span {
  const std::byte* begin;
  const std::byte* end;
};

/// A texture's span takes in the padding between its rows.
Span spanOf(const ResourceInfo& resource, const host::Descriptor& view) {
  if (ir::isPlainBuffer(resource.kind)) {
    const size_t unit = resource.kind == ResourceKind::StructuredBuffer ? resource.element.size : 1;
    return {view.data, view.data + view.size * unit};
  }
  return {view.data, view.data + host::texelSpan(view)};
}

std::span<const host::Descriptor> viewsOf(const host::Binding& binding) { return {binding.descriptors, binding.count}; }

/// Sorted by `begin`. Each `end` is raised to the greatest so far, which adds no byte to their union.
std::vector<Span> writtenSpans(const EntryPointInfo& entry, const host::Binding* bindings) {
  std::vector<Span> spans;
  for (size_t index = 0; index < entry.resources.size(); ++index) {
    if (!entry.resources[index].writable) continue;
    for (const host::Descriptor& view : viewsOf(bindings[index])) {
      const Span span = spanOf(entry.resources[index], view);
      if (span.begin != span.end) spans.push_back(span);
    }
  }
  std::ranges::sort(spans, {}, &Span::begin);
  for (size_t i = 1; i < spans.size(); ++i) spans[i].end = std::max(spans[i].end, spans[i - 1].end);
  return spans;
}

}  // namespace

std::vector<uint32_t> findOverlappedInputs(const EntryPointInfo& entry, const host::Binding* bindings) {
  const std::vector<Span> written = writtenSpans(entry, bindings);
  std::vector<uint32_t> inputs;
  for (uint32_t index = 0; index < entry.resources.size(); ++index) {
    const ResourceInfo& resource = entry.resources[index];
    const auto isOverlapped = [&](const host::Descriptor& view) {
      const Span span = spanOf(resource, view);
      const auto later = std::ranges::lower_bound(written, span.end, {}, &Span::begin);
      return span.begin != span.end && later != written.begin() && std::prev(later)->end > span.begin;
    };
    if (!resource.writable && std::ranges::any_of(viewsOf(bindings[index]), isOverlapped)) inputs.push_back(index);
  }
  return inputs;
}

}  // namespace wavelane::runtime
