#include "execute.h"

#include <fmt/core.h>

#include <algorithm>

#include "wavelane/format.h"
#include "wavelane/wavelane.h"

namespace wavelane::offload {
namespace {

constexpr std::chrono::seconds kTimeLimit{60};

/// One resource of a descriptor, which may be an array.
struct Element {
  const Descriptor* descriptor;
  uint32_t index;
  std::optional<Resource> resource;  ///< Made when it is first bound.

  bool is(std::string_view word) const { return descriptor->kind.find(word) != std::string::npos; }
  char registerClass() const { return is("Constant") ? 'b' : is("Sampler") ? 's' : is("RW") ? 'u' : 't'; }
};

/// A 64-bit texel is two words. Some tests mistake a word's signedness, which changes none of its bits.
Format formatOf(const Data& data, const ResourceInfo& info) {
  using enum NumberFormat::Kind;
  const bool wide = data.format.size == 8;
  const ScalarType declared = info.element.scalar;
  const bool isSigned = data.format.size == 4 ? declared == ScalarType::Int32 : !wide && data.format.kind == Signed;
  const Encoding encoding = data.format.kind == Float && !wide ? Encoding::Float
                            : isSigned                         ? Encoding::SInt
                                                               : Encoding::UInt;
  const std::optional<Format> format =
      findFormat(encoding, wide ? 32 : 8 * data.format.size, data.channels * (wide ? 2 : 1));
  if (!format) throw Skip(fmt::format("no texel is {} of {}", data.channels, data.format.name));
  return *format;
}

/// Direct3D's constant buffers come in blocks of 256 bytes, and the tests rely on it.
Buffer constantBuffer(const Device& device, Bytes bytes, size_t least) {
  bytes.resize((std::max(bytes.size(), least) + 255) / 256 * 256);
  return {device, bytes};
}

/// Calls `copy(bytes, mip)` for each mip, as they follow each other in the data.
template <class Copy>
void forMips(const Texture& texture, std::span<std::byte> bytes, Copy&& copy) {
  for (uint32_t mip = 0; mip < texture.shape().mips; ++mip) {
    const size_t size = texture.shape().mipBytes(mip);
    if (size > bytes.size()) throw Skip("a texture's data is shorter than its size");
    copy(bytes.first(size), mip);
    bytes = bytes.subspan(size);
  }
}

class Execution {
 public:
  Execution(const Device& device, bool byVulkanBinding, Pipeline& pipeline)
      : device_(device), byVulkanBinding_(byVulkanBinding), pipeline_(pipeline) {
    for (const Descriptor& descriptor : pipeline.descriptors) {
      const size_t count = descriptor.kind.starts_with("Sampler") ? 1 : pipeline.buffer(descriptor.name).arrays.size();
      for (uint32_t i = 0; i < count; ++i) elements_.push_back({&descriptor, i});
    }
  }

  void bind(Kernel& kernel, uint32_t resource) {
    const ResourceInfo& info = kernel.info().resources[resource];
    if (info.pushConstant) {
      kernel.bind(Slot{resource}, constantBuffer(device_, pipeline_.pushConstants, info.element.size));
      return;
    }
    for (Element& element : elements_) {
      const std::optional<uint32_t> position = positionIn(info, element);
      if (!position || *position >= std::max(info.arraySize, 1U)) continue;
      if (info.kind == ResourceKind::Sampler) {
        kernel.bind(Slot{resource, *position}, pipeline_.samplers.at(element.descriptor->name));
      } else {
        if (!element.resource) element.resource = create(element, info);
        kernel.bind(Slot{resource, *position}, *element.resource);
      }
    }
  }

  void readBack() {
    for (const Element& element : elements_) {
      if (element.registerClass() != 'u') continue;
      Data& data = pipeline_.buffer(element.descriptor->name);
      const Resource* resource = element.resource ? &*element.resource : nullptr;
      const Buffer* buffer = std::get_if<Buffer>(resource);
      Bytes& bytes = data.arrays[element.index];
      if (buffer != nullptr) buffer->readBytes(std::span(bytes).first(buffer->size()));
      if (const Texture* texture = std::get_if<Texture>(resource)) {
        forMips(*texture, bytes, [&](std::span<std::byte> part, uint32_t mip) { texture->readBytes(part, mip); });
      }
      if (element.descriptor->hasCounter) data.counters.push_back(buffer != nullptr ? buffer->counter() : 0);
    }
  }

 private:
  /// Where the element goes in the resource's array, if it belongs there.
  std::optional<uint32_t> positionIn(const ResourceInfo& info, const Element& element) const {
    const Descriptor& descriptor = *element.descriptor;
    const bool combined = element.is("Sampled") && info.kind == ResourceKind::Sampler;
    if (element.registerClass() != registerClassOf(info) && !combined) return std::nullopt;
    if (info.name.ends_with("DescriptorHeap") != descriptor.heapIndex.has_value()) return std::nullopt;
    if (descriptor.heapIndex) {
      const bool suits = element.is("Texture") == isTexture(info.kind) &&
                         element.is("Structured") == (info.kind == ResourceKind::StructuredBuffer) &&
                         element.is("ByteAddress") == (info.kind == ResourceKind::RawBuffer);
      return suits ? std::optional(*descriptor.heapIndex + element.index) : std::nullopt;
    }
    if (byVulkanBinding_ && info.vulkanBinding) {
      const bool same = descriptor.vulkanBinding == info.vulkanBinding && descriptor.set == info.vulkanSet.value_or(0);
      return same ? std::optional(element.index) : std::nullopt;
    }
    const uint32_t slot = descriptor.slot.value_or(0) + element.index;
    return descriptor.space == info.space && slot >= info.slot ? std::optional(slot - info.slot) : std::nullopt;
  }

  Resource create(const Element& element, const ResourceInfo& info) const {
    Data& data = pipeline_.buffer(element.descriptor->name);
    Bytes& bytes = data.arrays[element.index];
    if (element.is("Constant")) return constantBuffer(device_, bytes, info.element.size);
    if (element.is("Texture")) {
      const Texture texture(device_, {formatOf(data, info), data.size, data.mips});
      forMips(texture, bytes, [&](std::span<std::byte> part, uint32_t mip) { texture.writeBytes(part, mip); });
      return texture;
    }
    // A view covers only whole elements.
    const size_t stride = info.kind == ResourceKind::StructuredBuffer ? info.element.size : 1;
    const Buffer buffer(device_, std::span(bytes).first(bytes.size() / stride * stride));
    return info.kind == ResourceKind::TypedBuffer ? buffer.as(formatOf(data, info)) : buffer;
  }

  const Device& device_;
  bool byVulkanBinding_;
  Pipeline& pipeline_;
  std::vector<Element> elements_;
};

}  // namespace

void execute(const Device& device, const Run& run, bool byVulkanBinding, Pipeline& pipeline) {
  CompileOptions options{.hlslVersion = 2021, .specializations = pipeline.specializations};
  applyFlags(options, run.flags);
  Kernel kernel(device, Program::fromSource(run.source, options), pipeline.entryPoint);
  Execution execution(device, byVulkanBinding, pipeline);
  for (uint32_t resource = 0; resource < kernel.info().resources.size(); ++resource) {
    if (kernel.info().resources[resource].used) execution.bind(kernel, resource);
  }
  {
    const Timeout timeout(device, kTimeLimit);
    kernel.dispatch(pipeline.groups);
    device.finish();
  }
  execution.readBack();
}

}  // namespace wavelane::offload
