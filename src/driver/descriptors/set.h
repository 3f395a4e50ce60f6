#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "driver/descriptors/layout.h"

namespace wavelane::driver {

/// The descriptors of a set, or those that a command buffer has pushed.
class SetContents {
 public:
  /// `varyingCount` is for a binding whose count varies.
  SetContents(std::shared_ptr<const SetLayout> layout, uint32_t varyingCount);

  const SetLayout& layout() const { return *layout_; }
  uint32_t countOf(const SetLayout::Binding& binding) const {
    return binding.countVaries ? varyingCount_ : binding.count;
  }
  /// Up to the last that has been written. Applications declare arrays far longer than they fill.
  std::span<const Descriptor> descriptors(const SetLayout::Binding& binding) const {
    return std::span(descriptors_).subspan(binding.first, written_[&binding - layout_->bindings.data()]);
  }
  std::span<const std::byte> bytes(const SetLayout::Binding& inlineBlock) const {
    return std::span(inlineBytes_).subspan(inlineBlock.first, countOf(inlineBlock));
  }

  /// Reads what the entry describes from `data`. Like the others, it throws a Failure where the set has no such place.
  void write(const VkDescriptorUpdateTemplateEntry& entry, const void* data);
  void write(const VkWriteDescriptorSet& write);
  void copy(const VkCopyDescriptorSet& copy, const SetContents& from);

 private:
  class Cursor;

  void noteWritten(const Cursor& place);

  std::shared_ptr<const SetLayout> layout_;
  uint32_t varyingCount_;
  std::vector<Descriptor> descriptors_;
  std::vector<std::byte> inlineBytes_;
  std::vector<uint32_t> written_;  ///< For each binding, the length of `descriptors`.
};

struct DescriptorSet : Handled<DescriptorSet, VkDescriptorSet> {
  DescriptorSet(std::shared_ptr<const SetLayout> layout, uint32_t varyingCount)
      : contents(std::make_shared<SetContents>(std::move(layout), varyingCount)) {}

  /// Command buffers share it, and read it when they run.
  const std::shared_ptr<SetContents> contents;
};

struct UpdateTemplate : Handled<UpdateTemplate, VkDescriptorUpdateTemplate> {
  explicit UpdateTemplate(const VkDescriptorUpdateTemplateCreateInfo& info)
      : entries(info.pDescriptorUpdateEntries, info.pDescriptorUpdateEntries + info.descriptorUpdateEntryCount),
        bindPoint(info.pipelineBindPoint) {}

  void apply(SetContents& to, const void* data) const {
    for (const VkDescriptorUpdateTemplateEntry& entry : entries) to.write(entry, data);
  }

  const std::vector<VkDescriptorUpdateTemplateEntry> entries;
  const VkPipelineBindPoint bindPoint;  ///< For pushing.
};

}  // namespace wavelane::driver
