#include "driver/descriptors/set.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "back/host.h"
#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/images/images.h"
#include "driver/memory/buffer.h"

namespace wavelane::driver {
namespace {

/// A template's data need not be aligned.
template <class Info>
Info readAs(const std::byte* data) {
  Info info;
  std::memcpy(&info, data, sizeof info);
  return info;
}

Descriptor describeBuffer(const VkDescriptorBufferInfo& info) {
  if (info.buffer == VK_NULL_HANDLE) return {};
  const VkDeviceSize bytes = std::min<VkDeviceSize>(info.range, host::kMaxResourceBytes);
  const MemoryRange range = Buffer::from(info.buffer).range(info.offset, bytes);
  return {.bound = {.buffer = range.forBackend()}, .owner = range.allocation->weak_from_this()};
}

Descriptor describe(const SetLayout::Binding& binding, uint32_t element, const std::byte* data) {
  const bool isImmutable = !binding.immutableSamplers.empty();
  Descriptor descriptor = isImmutable ? binding.immutableSamplers[element] : Descriptor{};
  switch (binding.type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
      if (!isImmutable) describeSampler(descriptor, readAs<VkDescriptorImageInfo>(data).sampler);
      return descriptor;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
      if (!isImmutable) describeSampler(descriptor, readAs<VkDescriptorImageInfo>(data).sampler);
      [[fallthrough]];
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
      describeImage(descriptor, readAs<VkDescriptorImageInfo>(data).imageView);
      return descriptor;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      describeTexelBuffer(descriptor, readAs<VkBufferView>(data));
      return descriptor;
    default: return describeBuffer(readAs<VkDescriptorBufferInfo>(data));
  }
}

/// The array of a write that its type uses.
std::pair<const void*, size_t> dataAndStride(const VkWriteDescriptorSet& write) {
  switch (write.descriptorType) {
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: {
      const auto* block = findInChain<VkWriteDescriptorSetInlineUniformBlock>(
          write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
      return {block->pData, 1};
    }
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return {write.pTexelBufferView, sizeof(VkBufferView)};
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return {write.pBufferInfo, sizeof(VkDescriptorBufferInfo)};
    default: return {write.pImageInfo, sizeof(VkDescriptorImageInfo)};
  }
}

SetContents& contentsOf(VkDescriptorSet set) { return *DescriptorSet::from(set).contents; }

void UpdateDescriptorSets(VkDevice, uint32_t writeCount, const VkWriteDescriptorSet* writes, uint32_t copyCount,
                          const VkCopyDescriptorSet* copies) {
  for (const VkWriteDescriptorSet& write : std::span(writes, writeCount)) contentsOf(write.dstSet).write(write);
  for (const VkCopyDescriptorSet& copy : std::span(copies, copyCount)) {
    contentsOf(copy.dstSet).copy(copy, contentsOf(copy.srcSet));
  }
}

VkResult CreateDescriptorUpdateTemplate(VkDevice, const VkDescriptorUpdateTemplateCreateInfo* info,
                                        const VkAllocationCallbacks*, VkDescriptorUpdateTemplate* made) {
  return UpdateTemplate::create(made, *info);
}

void UpdateDescriptorSetWithTemplate(VkDevice, VkDescriptorSet set, VkDescriptorUpdateTemplate update,
                                     const void* data) {
  UpdateTemplate::from(update).apply(contentsOf(set), data);
}

}  // namespace

/// Walks the elements of a binding, and then on into the next bindings, as a long update does.
class SetContents::Cursor {
 public:
  Cursor(const SetContents& set, uint32_t number, uint32_t firstElement)
      : binding(set.layout_->find(number)), element(firstElement), set_(set), number_(number) {}

  /// Moves to the binding that has `element`, and gives its place among the set's descriptors or bytes.
  size_t settle() {
    const SetLayout::Binding* end = set_.layout_->bindings.data() + set_.layout_->bindings.size();
    while (binding != nullptr && binding != end && element >= set_.countOf(*binding)) {
      element -= set_.countOf(*binding);
      ++binding;
    }
    if (binding != nullptr && binding != end) return binding->first + element;
    throw Failure(VK_ERROR_UNKNOWN, fmt::format("an update of binding {} is outside its descriptor set", number_));
  }

  const SetLayout::Binding* binding;
  uint32_t element;

 private:
  const SetContents& set_;
  uint32_t number_;
};

SetContents::SetContents(std::shared_ptr<const SetLayout> layout, uint32_t varyingCount)
    : layout_(std::move(layout)), varyingCount_(varyingCount) {
  for (const SetLayout::Binding& binding : layout_->bindings) {
    if (binding.countVaries) varyingCount_ = std::min(varyingCount, binding.count);
    const size_t end = size_t{binding.first} + countOf(binding);
    written_.push_back(binding.immutableSamplers.empty() ? 0 : countOf(binding));
    if (binding.isInline()) {
      inlineBytes_.resize(end);
      continue;
    }
    descriptors_.resize(binding.first);
    descriptors_.insert(descriptors_.end(), binding.immutableSamplers.begin(), binding.immutableSamplers.end());
    descriptors_.resize(end);
  }
}

void SetContents::write(const VkDescriptorUpdateTemplateEntry& entry, const void* data) {
  const std::byte* start = static_cast<const std::byte*>(data) + entry.offset;
  Cursor to(*this, entry.dstBinding, entry.dstArrayElement);
  for (uint32_t index = 0; index < entry.descriptorCount; ++index, ++to.element) {
    const size_t place = to.settle();
    if (to.binding->isInline()) {
      inlineBytes_[place] = start[index];
    } else {
      descriptors_[place] = describe(*to.binding, to.element, start + index * entry.stride);
      noteWritten(to);
    }
  }
}

void SetContents::write(const VkWriteDescriptorSet& given) {
  const auto [data, stride] = dataAndStride(given);
  write({given.dstBinding, given.dstArrayElement, given.descriptorCount, given.descriptorType, 0, stride}, data);
}

void SetContents::copy(const VkCopyDescriptorSet& copy, const SetContents& source) {
  Cursor from(source, copy.srcBinding, copy.srcArrayElement);
  Cursor to(*this, copy.dstBinding, copy.dstArrayElement);
  for (uint32_t index = 0; index < copy.descriptorCount; ++index, ++from.element, ++to.element) {
    const size_t sourcePlace = from.settle();
    const size_t place = to.settle();
    if (to.binding->isInline()) {
      inlineBytes_[place] = source.inlineBytes_.at(sourcePlace);
      continue;
    }
    Descriptor& descriptor = descriptors_[place];
    const Sampler own = descriptor.bound.sampler;
    descriptor = source.descriptors_.at(sourcePlace);
    if (!to.binding->immutableSamplers.empty()) descriptor.bound.sampler = own;
    noteWritten(to);
  }
}

void SetContents::noteWritten(const Cursor& place) {
  uint32_t& written = written_[place.binding - layout_->bindings.data()];
  written = std::max(written, place.element + 1);
}

EntryPoints descriptorUpdateEntryPoints() {
  return {ENTRY_POINT(UpdateDescriptorSets), ENTRY_POINT(CreateDescriptorUpdateTemplate),
          ENTRY_POINT_AS(DestroyDescriptorUpdateTemplate, UpdateTemplate::destroy),
          ENTRY_POINT(UpdateDescriptorSetWithTemplate)};
}

}  // namespace wavelane::driver
