#include "runtime/gpu/launch.h"

#include <algorithm>

#include "back/spirv/emit/declarations.h"
#include "runtime/gpu/transfers.h"
#include "support/refuse.h"
#include "wavelane/data.h"

namespace wavelane::gpu {
namespace {

using runtime::Bound;

class Launch final : public runtime::Launch {
 public:
  Launch(Stream& stream, const Pipeline& pipeline, const runtime::BufferRange& tables, const Variant& variant,
         const runtime::Bindings& bindings)
      : stream_(stream), context_(stream.context()), pipeline_(pipeline) {
    const Bound nothing;
    for (uint32_t number = 0; number < pipeline.bindings.size(); ++number) {
      const Pipeline::Binding& binding = pipeline.bindings[number];
      if (binding.resource.kind == ResourceKind::DeviceMemory) deviceMemory_ = &binding.resource;
      uint32_t place = 0;
      for (const uint32_t element : binding.descriptor.elements) {
        Descriptor& descriptor = descriptors_.emplace_back();
        const uint32_t resource = binding.descriptor.resource;
        if (binding.descriptor.tables) {
          descriptor.buffer = bind(tables, tables.size, 4, false, true);
        } else if (element < bindings[resource].size()) {
          describe(descriptor, binding, bindings[resource][element], *variant.views[resource][element]);
        } else {
          describe(descriptor, binding, nothing, Format::Unknown);
        }
        writes_.push_back({VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, VK_NULL_HANDLE, number, place++, 1,
                           binding.type, &descriptor.image, &descriptor.buffer, &descriptor.texels});
      }
    }
    std::ranges::for_each(shadows_, [&](const Shadow& shadow) { requireNoOverlap(shadow, variant.hasOverlap); });
  }

  void dispatch(const Size3& groups) override {
    stream_.pacer().dispatch(cost_, uint64_t{groups[0]} * groups[1] * groups[2], [&] {
      context_.api.CmdDispatch(begin(uses_), groups[0], groups[1], groups[2]);
      end();
    });
  }

  void dispatchIndirect(const BufferRange& arguments) override {
    std::vector<Use> uses = uses_;
    uses.push_back({&storageOf(arguments).history});
    stream_.pacer().dispatch(indirectCost_, 0, [&] {
      context_.api.CmdDispatchIndirect(begin(uses), storageOf(arguments).handle.get(), arguments.offset);
      end();
    });
  }

 private:
  struct Descriptor {
    VkDescriptorImageInfo image{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorBufferInfo buffer{};
    VkBufferView texels = VK_NULL_HANDLE;
  };

  struct Constants {
    std::span<const std::byte> live;
    std::vector<std::byte> recorded;  ///< Padded to the declared size.
    VkDescriptorBufferInfo* descriptor;
  };

  /// Stands in for a range that Vulkan cannot bind where it lies, and is copied around each dispatch.
  struct Shadow {
    BufferRange original;
    std::unique_ptr<BufferStorage> storage;
    bool written;

    BufferRange range() const { return {storage.get(), 0, original.size}; }
  };

  void describe(Descriptor& descriptor, const Pipeline::Binding& binding, const Bound& bound, Format format) {
    const Api& api = context_.api;
    const VkPhysicalDeviceLimits& limits = context_.limits();
    const ResourceInfo& resource = binding.resource;
    const bool wide = sizeOf(resource.element.scalar) == 8;
    const auto viewFormat = [&] { return wide ? VK_FORMAT_R64_UINT : vulkanFormat(format); };
    if (binding.descriptor.counter) {
      descriptor.buffer = bind({bound.counter, 0, 4}, 4, 4, true, true);
    } else if (resource.kind == ResourceKind::Sampler) {
      descriptor.image.sampler = keep(stream_.samplers().get(bound.sampler));
    } else if (isTexture(resource.kind)) {
      ImageStorage& image = storageOf(bound.texture);
      descriptor.image.imageView = image.view(bound.texture, resource.kind, viewFormat(), resource.writable);
      uses_.push_back({&image.history, resource.writable, true});
    } else if (resource.kind == ResourceKind::TypedBuffer) {
      const uint32_t texel = formatInfo(format).bytes;
      context_.requireAtMost(bound.buffer.size / texel, limits.maxTexelBufferElements, "elements in a typed buffer");
      const auto [buffer, offset, bytes] =
          bind(bound.buffer, bound.buffer.size, limits.minTexelBufferOffsetAlignment, resource.writable, true);
      const VkBufferViewCreateInfo info{
          VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, buffer, viewFormat(), offset, bytes};
      descriptor.texels =
          keep(context_.make(api.CreateBufferView, api.DestroyBufferView, info, "binding a typed buffer"));
    } else if (resource.kind == ResourceKind::ConstantBuffer) {
      describeConstants(descriptor.buffer, spirv::constantBytes(resource), bound);
    } else {
      context_.requireAtMost(bound.buffer.size, limits.maxStorageBufferRange, "bytes in a view of a buffer");
      if (binding.descriptor.wholeWords && bound.buffer.size % 4 != 0)
        refuse("'{}' has 16-bit atomics, so on the gpu device its size must be a multiple of 4 bytes", resource.name);
      // One byte holds no element.
      descriptor.buffer = bind(bound.buffer, std::max<size_t>(bound.buffer.size, 1),
                               limits.minStorageBufferOffsetAlignment, resource.writable, true);
    }
  }

  void describeConstants(VkDescriptorBufferInfo& descriptor, size_t bytes, const Bound& bound) {
    context_.requireAtMost(bytes, context_.limits().maxUniformBufferRange, "bytes in a constant buffer");
    if (bound.buffer.storage == nullptr) {
      constants_.push_back(
          {bound.constants.first(std::min(bytes, bound.constants.size())), std::vector<std::byte>(bytes), &descriptor});
      return;
    }
    BufferRange range = bound.buffer;
    range.size = std::min(range.size, bytes);
    descriptor = bind(range, bytes, context_.limits().minUniformBufferOffsetAlignment, false, false);
  }

  /// What `bytes` has beyond the range reads as zeros.
  VkDescriptorBufferInfo bind(BufferRange range, size_t bytes, VkDeviceSize alignment, bool writes, bool byShader) {
    (writes ? outputs_ : inputs_).push_back(range);
    if (range.offset % alignment != 0 || bytes > range.size) {
      Shadow& shadow = shadows_.emplace_back(Shadow{range, zeroedBuffer(stream_, bytes), writes});
      range = shadow.range();
    }
    uses_.push_back({&storageOf(range).history, writes, byShader});
    return {storageOf(range).handle.get(), range.offset, bytes};
  }

  /// Copying it back would undo the writes of an output that shares its bytes. And where inputs may overlap
  /// outputs, they would miss the writes.
  void requireNoOverlap(const Shadow& shadow, bool inputsCount) const {
    const BufferRange& mine = shadow.original;
    const auto overlaps = [&](const BufferRange& other) {
      return other.storage == mine.storage && other.offset < mine.offset + mine.size &&
             mine.offset < other.offset + other.size;
    };
    const bool missesWrites = inputsCount && std::ranges::any_of(shadow.written ? inputs_ : outputs_, overlaps);
    if (missesWrites || (shadow.written && std::ranges::count_if(outputs_, overlaps) > 1)) {
      context_.lacks("a way to write overlapping views of a buffer that start off its alignment");
    }
  }

  /// Neither the copy nor the original would see what is written to the other.
  void requireNoAddress(const Shadow& shadow) const {
    if (shadow.original.size != 0 && storageOf(shadow.original).hasAddress &&
        (shadow.written || deviceMemory_->writable))
      context_.lacks("a way to reach a buffer both by its address and by a view that starts off its alignment");
  }

  template <class T>
  T* keep(std::shared_ptr<T> object) {
    kept_.emplace_back(stream_, object);
    return object.get();
  }

  VkCommandBuffer begin(std::span<const Use> uses) {
    for (const Shadow& shadow : shadows_) {
      if (deviceMemory_ != nullptr) requireNoAddress(shadow);
      if (shadow.original.size != 0) copyBuffer(stream_, shadow.original, shadow.range());
    }
    // Nothing says which buffers a kernel reaches by address, so it is ordered with all other work.
    if (deviceMemory_ != nullptr) stream_.fence();
    Batch& batch = stream_.prepare(uses);
    const auto unchanged = [](const Constants& one) {
      return std::equal(one.live.begin(), one.live.end(), one.recorded.begin());
    };
    if (batchOfSet_ != stream_.batchNumber() || !std::ranges::all_of(constants_, unchanged)) writeSet(batch);
    stream_.bind(pipeline_.handle.get(), pipeline_.layout.get(), set_);
    return batch.commands();
  }

  void writeSet(Batch& batch) {
    batchOfSet_ = 0;  // In case this fails half-way.
    for (Constants& constants : constants_) {
      std::ranges::copy(constants.live, constants.recorded.begin());
      const Slice slice = batch.transient(constants.recorded.size());
      std::ranges::copy(constants.recorded, slice.mapped);
      *constants.descriptor = {slice.buffer, slice.offset, constants.recorded.size()};
    }
    set_ = batch.allocateSet(pipeline_.setLayout.get(), pipeline_.descriptorCounts);
    for (VkWriteDescriptorSet& write : writes_) write.dstSet = set_;
    context_.api.UpdateDescriptorSets(context_.device, static_cast<uint32_t>(writes_.size()), writes_.data(), 0,
                                      nullptr);
    batchOfSet_ = stream_.batchNumber();
  }

  void end() {
    if (deviceMemory_ != nullptr) stream_.fence();
    for (const Shadow& shadow : shadows_) {
      if (shadow.written && shadow.original.size != 0) copyBuffer(stream_, shadow.range(), shadow.original);
    }
  }

  Stream& stream_;
  const Context& context_;
  const Pipeline& pipeline_;
  const ResourceInfo* deviceMemory_ = nullptr;
  std::deque<Descriptor> descriptors_;
  std::vector<VkWriteDescriptorSet> writes_;
  std::vector<Use> uses_;
  std::vector<Constants> constants_;
  std::vector<BufferRange> inputs_;
  std::vector<BufferRange> outputs_;
  std::vector<Shadow> shadows_;
  std::vector<Retiring<const void>> kept_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  uint64_t batchOfSet_ = 0;
  Pacer::Cost cost_;
  Pacer::Cost indirectCost_;
};

}  // namespace

std::unique_ptr<runtime::Launch> makeLaunch(Stream& stream, const Pipeline& pipeline,
                                            const runtime::BufferRange& tables, const Variant& variant,
                                            const runtime::Bindings& bindings) {
  return std::make_unique<Launch>(stream, pipeline, tables, variant, bindings);
}

}  // namespace wavelane::gpu
