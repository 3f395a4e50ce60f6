#include "driver/descriptors/layout.h"

#include <algorithm>
#include <span>

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/images/images.h"
#include "driver/physical/physical_device.h"

namespace wavelane::driver {
namespace {

/// The binding whose count varies, or null.
const VkDescriptorSetLayoutBinding* varyingBinding(const VkDescriptorSetLayoutCreateInfo& info) {
  const auto* flags = findInChain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  for (uint32_t index = 0; flags != nullptr && index < flags->bindingCount; ++index) {
    if ((flags->pBindingFlags[index] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT) != 0)
      return &info.pBindings[index];
  }
  return nullptr;
}

uint64_t totalCount(const VkDescriptorSetLayoutCreateInfo& info) {
  uint64_t total = 0;
  for (const auto& binding : std::span(info.pBindings, info.bindingCount)) total += binding.descriptorCount;
  return total;
}

SetLayout::Binding bindingOf(const VkDescriptorSetLayoutBinding& given) {
  SetLayout::Binding binding{.number = given.binding, .type = given.descriptorType, .count = given.descriptorCount};
  const bool hasSamplers =
      binding.type == VK_DESCRIPTOR_TYPE_SAMPLER || binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  if (!hasSamplers || given.pImmutableSamplers == nullptr) return binding;
  for (const VkSampler sampler : std::span(given.pImmutableSamplers, binding.count)) {
    describeSampler(binding.immutableSamplers.emplace_back(), sampler);
  }
  return binding;
}

VkResult CreateDescriptorSetLayout(VkDevice, const VkDescriptorSetLayoutCreateInfo* info, const VkAllocationCallbacks*,
                                   VkDescriptorSetLayout* made) {
  if (totalCount(*info) > UINT32_MAX) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return SetLayoutHandle::create(made, *info);
}

void GetDescriptorSetLayoutSupport(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                   VkDescriptorSetLayoutSupport* support) {
  const uint64_t total = totalCount(*info);
  support->supported = total <= kMaxDescriptors;
  auto* room = findInChain<VkDescriptorSetVariableDescriptorCountLayoutSupport>(
      support->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT);
  if (room == nullptr) return;
  const VkDescriptorSetLayoutBinding* varying = varyingBinding(*info);
  const bool hasRoom = varying != nullptr && support->supported != VK_FALSE;
  room->maxVariableDescriptorCount = hasRoom ? kMaxDescriptors - total + varying->descriptorCount : 0;
}

VkResult CreatePipelineLayout(VkDevice, const VkPipelineLayoutCreateInfo* info, const VkAllocationCallbacks*,
                              VkPipelineLayout* made) {
  return PipelineLayout::create(made, *info);
}

}  // namespace

SetLayout::SetLayout(const VkDescriptorSetLayoutCreateInfo& info) {
  const VkDescriptorSetLayoutBinding* varying = varyingBinding(info);
  for (const VkDescriptorSetLayoutBinding& given : std::span(info.pBindings, info.bindingCount)) {
    bindings.push_back(bindingOf(given));
    bindings.back().countVaries = &given == varying;
  }
  std::ranges::sort(bindings, {}, &Binding::number);
  uint32_t descriptors = 0;
  uint32_t inlineBytes = 0;
  for (Binding& binding : bindings) {
    uint32_t& next = binding.isInline() ? inlineBytes : descriptors;
    binding.first = next;
    next += binding.count;
    binding.firstDynamic = dynamicCount;
    if (binding.isDynamic()) dynamicCount += binding.count;
  }
}

const SetLayout::Binding* SetLayout::find(uint32_t number) const {
  const auto found = std::ranges::lower_bound(bindings, number, {}, &Binding::number);
  return found != bindings.end() && found->number == number ? &*found : nullptr;
}

bool SetLayout::hasSameShape(const SetLayout& other) const {
  const auto samplerOf = [](const Descriptor& descriptor) { return descriptor.bound.sampler; };
  return std::ranges::equal(bindings, other.bindings, [&](const Binding& a, const Binding& b) {
    return a.number == b.number && a.type == b.type && a.count == b.count &&
           std::ranges::equal(a.immutableSamplers, b.immutableSamplers, {}, samplerOf, samplerOf);
  });
}

PipelineLayout::PipelineLayout(const VkPipelineLayoutCreateInfo& info) {
  for (const VkDescriptorSetLayout handle : std::span(info.pSetLayouts, info.setLayoutCount)) {
    sets.push_back(handle != VK_NULL_HANDLE ? SetLayoutHandle::from(handle).layout : nullptr);
  }
}

EntryPoints layoutEntryPoints() {
  return {ENTRY_POINT(CreateDescriptorSetLayout), ENTRY_POINT_AS(DestroyDescriptorSetLayout, SetLayoutHandle::destroy),
          ENTRY_POINT(GetDescriptorSetLayoutSupport), ENTRY_POINT(CreatePipelineLayout),
          ENTRY_POINT_AS(DestroyPipelineLayout, PipelineLayout::destroy)};
}

}  // namespace wavelane::driver
