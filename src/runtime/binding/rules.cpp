#include "runtime/binding/rules.h"

#include <algorithm>
#include <cmath>

#include "texel/default_format.h"
#include "texel/limits.h"

namespace wavelane::runtime {
namespace {

void checkFormat(const Variable& variable, Format bound, bool atomic) {
  const FormatInfo& format = formatInfo(bound);
  const FormatInfo& natural = formatInfo(naturalFormat(variable.info->element));
  if (const Format declared = variable.info->format; declared != Format::Unknown && declared != bound) {
    variable.mismatch("it is declared with the format {}, and is bound to {}", formatInfo(declared).name, format.name);
  }
  if (variable.info->writable && !format.writable) {
    variable.mismatch("a shader cannot write the {}format {}", format.compressed() ? "compressed " : "", format.name);
  }
  const bool wide = sizeOf(variable.info->element.scalar) == 8;
  if (!holds(format, variable.info->element))
    variable.mismatch("its format {} holds another type; use one such as {}", format.name, natural.name);
  if (atomic && !wide && (format.bytes != 4 || format.channelCount() != 1)) {
    variable.mismatch("its atomics need a format of one 32-bit channel, not {}", format.name);
  }
}

void checkAlignment(const Variable& variable, const View& view, uint32_t alignment) {
  const bool direct = !view.allocation->mirrored;
  const uintptr_t address = direct ? reinterpret_cast<uintptr_t>(view.allocation->wrapped.data()) : 0;
  if ((address + view.buffer.offset) % alignment != 0) {
    variable.mismatch("its memory does not start at a multiple of {} bytes", alignment);
  }
}

uint32_t alignmentOf(const DataType& type) {
  uint32_t alignment = type.members.empty() ? sizeOf(type.scalar) : 1;
  for (const Member& member : type.members) alignment = std::max(alignment, alignmentOf(member.type));
  return alignment;
}

uint32_t alignmentOf(Format format) { return std::min(formatInfo(format).bytes, 4U); }

/// An array may be cut short, as Direct3D allows. Any other constant past the end shows a mistake in packing.
void checkConstantsFit(const Variable& variable, size_t bytes) {
  for (const Member& member : variable.info->element.members) {
    if (!member.used || member.type.kind == DataType::Kind::Array || member.offset + member.type.size <= bytes)
      continue;
    variable.mismatch("the buffer has {} bytes, and '{}' lies at {} to {}", bytes, member.name, member.offset,
                      member.offset + member.type.size);
  }
}

Bound boundBuffer(const Variable& variable, View& view, bool atomic) {
  const ResourceInfo& info = *variable.info;
  Bound bound{.buffer = view.buffer};
  uint32_t elementBytes = 1;
  uint32_t alignment = 4;
  if (info.fixedBlock) {
    // What follows the block, such as the padding of a C struct, is out of the shader's reach.
    if (view.buffer.size < info.element.size)
      variable.mismatch("the buffer has {} bytes, and the block takes {}", view.buffer.size, info.element.size);
    bound.buffer.size = info.element.size;
    alignment = alignmentOf(info.element);
  } else if (info.kind == ResourceKind::StructuredBuffer) {
    elementBytes = std::max(info.element.size, 1U);
    alignment = alignmentOf(info.element);
    if (view.stride != 0 && view.stride != elementBytes) {
      variable.mismatch("the buffer's stride is {} bytes, not the element's {}", view.stride, elementBytes);
    }
  } else if (info.kind == ResourceKind::TypedBuffer) {
    bound.format = view.format != Format::Unknown ? view.format : texel::defaultFormat(info);
    checkFormat(variable, bound.format, atomic);
    elementBytes = formatInfo(bound.format).bytes;
    alignment = alignmentOf(bound.format);
  } else if (info.kind == ResourceKind::ConstantBuffer) {
    checkConstantsFit(variable, view.buffer.size);
  }
  const bool mayEndInElement =
      variable.hasVulkanRules && info.kind == ResourceKind::StructuredBuffer && !info.hasCounter;
  if (view.buffer.size % elementBytes != 0 && !mayEndInElement) {
    variable.mismatch("the buffer's {} bytes are no whole number of {}-byte elements", view.buffer.size, elementBytes);
  }
  checkAlignment(variable, view, alignment);
  if (info.hasCounter) bound.counter = view.counter().storage;
  return bound;
}

Bound boundTexture(const Variable& variable, const View& view, bool atomic) {
  using enum ResourceKind;
  const ResourceKind kind = variable.info->kind;
  const TextureShape& shape = view.texture.shape;
  const uint32_t layers = shape.layers();
  if (shape.dimensions != dimensionsOf(kind)) variable.mismatch("it is bound to a {}D texture", shape.dimensions);
  if ((kind == Texture1D || kind == Texture2D) && layers != 1) {
    variable.mismatch("the texture has {} layers; bind a view of one", layers);
  }
  if (kind == TextureCube || kind == TextureCubeArray) {
    if (shape.size[0] != shape.size[1] || layers % 6 != 0 || (kind == TextureCube && layers != 6)) {
      variable.mismatch("a cube is six square layers, and the texture has {} of {}x{}", layers, shape.size[0],
                        shape.size[1]);
    }
  }
  checkFormat(variable, shape.format, atomic);
  checkAlignment(variable, view, alignmentOf(shape.format));
  if (variable.info->writable && view.texture.swizzle != kNoSwizzle)
    variable.mismatch("a shader cannot write through a view that has a swizzle");
  Bound bound{.texture = view.texture};
  if (variable.info->writable) bound.texture.shape.mips = 1;
  return bound;
}

Bound boundSampler(const Variable& variable, const Sampler& sampler) {
  if (sampler.maxAnisotropy > texel::kMaxAnisotropy)
    variable.mismatch("its maxAnisotropy is {}, and the limit is {}", sampler.maxAnisotropy, texel::kMaxAnisotropy);
  const auto isNan = [](float number) { return std::isnan(number); };
  if (std::ranges::any_of(sampler.border, isNan)) variable.mismatch("its border holds NaN");
  if (isNan(sampler.lodBias) || isNan(sampler.minLod) || isNan(sampler.maxLod))
    variable.mismatch("its lodBias, minLod or maxLod is NaN");
  return {.sampler = sampler};
}

void checkOverlap(const Use& output, const Use& other) {
  if (!output.variable.info->writable || !output.view.overlaps(other.view)) return;
  if (!other.variable.info->writable && !other.variable.hasVulkanRules) {
    refuse("the same memory is bound as the input '{}' and as the output '{}'; Direct3D would unbind the input",
           other.variable.name(), output.variable.name());
  }
  if (output.view.allocation != other.view.allocation && output.view.allocation->mirrored) {
    refuse("the {} '{}' and '{}' wrap overlapping memory, of which this device needs separate copies",
           other.variable.info->writable ? "outputs" : "resources", output.variable.name(), other.variable.name());
  }
}

}  // namespace

View* viewOf(const Resource& resource) {
  if (const auto* buffer = std::get_if<Buffer>(&resource)) return buffer->view().get();
  if (const auto* texture = std::get_if<Texture>(&resource)) return texture->view().get();
  return nullptr;
}

Bound checkBinding(const Variable& variable, const Resource& resource, bool atomic) {
  const ResourceKind kind = variable.info->kind;
  if (std::holds_alternative<Buffer>(resource) && (isTexture(kind) || kind == ResourceKind::Sampler))
    variable.mismatch("it is bound to a buffer");
  if (std::holds_alternative<Texture>(resource) && !isTexture(kind)) variable.mismatch("it is bound to a texture");
  if (std::holds_alternative<Sampler>(resource) && kind != ResourceKind::Sampler)
    variable.mismatch("it is bound to a sampler");
  View* view = viewOf(resource);
  if (view == nullptr) return boundSampler(variable, std::get<Sampler>(resource));
  if (variable.info->writable && view->allocation->readOnly) variable.mismatch("its memory is read-only");
  return view->isTexture() ? boundTexture(variable, *view, atomic) : boundBuffer(variable, *view, atomic);
}

// In the order of their starts, a view can overlap only those that start before it ends.
void checkOverlaps(std::vector<Use> uses) {
  std::ranges::sort(uses, {}, [](const Use& use) {
    const View::Span span = use.view.span();
    return std::pair(reinterpret_cast<uintptr_t>(span.memory), span.begin);
  });
  for (size_t first = 0; first < uses.size(); ++first) {
    const View::Span span = uses[first].view.span();
    for (const Use& later : std::span(uses).subspan(first + 1)) {
      if (later.view.span().memory != span.memory || later.view.span().begin >= span.end) break;
      checkOverlap(uses[first], later);
      checkOverlap(later, uses[first]);
    }
  }
}

}  // namespace wavelane::runtime
