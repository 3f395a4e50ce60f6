#include "runtime/gpu/variant.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/sampling.h"
#include "runtime/backend/specialization.h"
#include "runtime/gpu/samplers.h"
#include "runtime/gpu/storage.h"

namespace wavelane::gpu {
namespace {

using runtime::Bound;

bool isBound(const Bound& bound) { return bound.texture.storage != nullptr || bound.buffer.size != 0; }

/// As the image holds it.
Format formatOf(const Bound& bound) {
  if (bound.texture.storage == nullptr) return bound.format;
  const Format format = bound.texture.shape.format;
  return storageOf(bound.texture).ours ? formatInfo(format).decoded : format;
}

VkFormatFeatureFlags featuresOf(const Context& context, const ResourceInfo& resource, Format format) {
  const VkFormat vulkan = vulkanFormat(format);
  if (vulkan == VK_FORMAT_UNDEFINED || vulkan > VK_FORMAT_BC7_SRGB_BLOCK) return 0;
  const VkFormatProperties properties = context.formatProperties(vulkan);
  return resource.kind == ResourceKind::TypedBuffer ? properties.bufferFeatures : properties.optimalTilingFeatures;
}

bool supports(const Context& context, const ResourceInfo& resource, Format format) {
  const VkFormatFeatureFlags needed =
      resource.kind == ResourceKind::TypedBuffer
          ? (resource.writable ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                               : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT)
          : (resource.writable ? VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT : VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT);
  return (featuresOf(context, resource, format) & needed) != 0;
}

bool addresses(const Sampler& sampler, AddressMode mode) { return std::ranges::count(sampler.address, mode) != 0; }

bool blendsTexels(const Sampler& sampler) {
  return sampler.minFilter == Filter::Linear || sampler.magFilter == Filter::Linear;
}

bool hasOffsetsFor(const Context& context, const ir::Inst& inst) {
  const VkPhysicalDeviceLimits& limits = context.limits();
  const bool gathers = inst.op == ir::Op::Gather;
  const auto within = [&](int64_t least, int64_t most) {
    if (!gathers) return least >= limits.minTexelOffset && most <= limits.maxTexelOffset;
    return context.features.core.features.shaderImageGatherExtended && least >= limits.minTexelGatherOffset &&
           most <= limits.maxTexelGatherOffset;
  };
  return std::ranges::all_of(std::span(inst.operands).subspan(ir::sampling::kOffsets, 3), [&](const ir::Value* offset) {
    // Only a gather's offset may vary, and Direct3D gives it six bits.
    if (!offset->isConstant()) return gathers && within(-32, 31);
    const auto known = static_cast<int32_t>(offset->bits);
    return known == 0 || within(known, known);
  });
}

/// Says whether the texture units give the right results for a use, or the shader must do the work in code.
class TextureSupport {
 public:
  TextureSupport(const Context& context, const EntryPointInfo& entry, const runtime::Bindings& bindings)
      : context_(context), entry_(entry), bindings_(bindings) {}

  bool hardwareServes(const ResourceInfo& resource, const TextureUse& use, const Bound& bound) const {
    const FormatInfo& format = formatInfo(formatOf(bound));
    if (bound.texture.swizzle != kNoSwizzle) return false;
    // Where the bits of an application's image are out of reach, its stores round as the hardware does.
    const bool fixedFormat = bound.texture.storage != nullptr && !storageOf(bound.texture).mutableFormat;
    if (fixedFormat && resource.writable && !use.hasAtomics) return true;

    const bool hasUnusedByte = format.bytes == 4 && format.channelCount() == 3 && format.channels[0].bits == 8;
    const bool padded = format.bytes == 12 || hasUnusedByte;
    if (padded || !supports(context_, resource, format.format) || sizeOf(resource.element.scalar) == 8) return false;
    if (!fixedFormat && decodesRoughly(format, use)) return false;
    const bool gainsAlpha =
        bound.texture.storage != nullptr && texel::gainsAlpha(bound.texture.shape.format) && !format.compressed();
    if (gainsAlpha && use.loads) return false;
    if (resource.writable) {
      const bool narrowsIntegers = format.integer() && format.channels[0].bits < 32;
      return spirv::hasImageFormat(format.format) && !narrowsIntegers && (!use.hasAtomics || format.integer());
    }
    const bool onlyWay = fixedFormat || format.compressed();
    const auto serves = [&](const Bound& one) {
      if (!canSample(resource, format, one.sampler)) return false;
      if (gainsAlpha && addresses(one.sampler, AddressMode::Border)) return false;
      if (use.hasGradients && !hasAnisotropyFor(one.sampler, onlyWay)) return false;
      return onlyWay || roundsAsDirect3D(one.sampler, use, bound.texture.shape);
    };
    return !use.exceedsVulkan && std::ranges::all_of(use.samplers, [&](uint32_t sampler) {
      return !entry_.resources[sampler].comparison && std::ranges::all_of(bindings_[sampler], serves);
    });
  }

 private:
  /// A driver that has no texture units, such as lavapipe, need only meet Vulkan's looser rules. GPUs are built to meet
  /// Direct3D's.
  bool isSoftware() const { return context_.properties.core.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; }

  bool decodesRoughly(const FormatInfo& format, const TextureUse& use) const {
    if (format.compressed() || (!use.loads && use.samplers.empty())) return false;
    // Direct3D allows a rough sRGB curve, and a blend hides it.
    if (format.encoding == Encoding::Srgb) return isSoftware() || use.loads || use.gathers || picksTexels(use);
    if (format.encoding != Encoding::Unorm && format.encoding != Encoding::Snorm) return false;
    // Texture units widen channels of under eight bits to eight, and gather those of any other width as sixteen.
    const bool isNarrow = format.bytes < format.channelCount();
    const uint32_t bits = format.channels[0].bits;
    const bool widensExactly = bits == 16 || (bits == 8 && format.encoding == Encoding::Unorm);
    return isSoftware() || isNarrow || (use.gathers && !widensExactly);
  }

  bool picksTexels(const TextureUse& use) const {
    return std::ranges::any_of(use.samplers, [&](uint32_t sampler) {
      return !std::ranges::all_of(bindings_[sampler], blendsTexels, &Bound::sampler);
    });
  }

  bool canSample(const ResourceInfo& resource, const FormatInfo& format, const Sampler& sampler) const {
    const bool filters = blendsTexels(sampler) || sampler.mipFilter == Filter::Linear;
    if (filters &&
        (featuresOf(context_, resource, format.format) & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) == 0)
      return false;
    if (addresses(sampler, AddressMode::Border) && (format.integer() || !borderOf(sampler))) return false;
    if (addresses(sampler, AddressMode::MirrorOnce) && !context_.features.of12.samplerMirrorClampToEdge) return false;
    return std::abs(sampler.lodBias) <= context_.limits().maxSamplerLodBias &&
           sampler.reduction == FilterReduction::Average && !sampler.unnormalized;
  }

  bool hasAnisotropyFor(const Sampler& sampler, bool onlyWay) const {
    if (sampler.maxAnisotropy <= 1) return true;
    if (!context_.features.core.features.samplerAnisotropy) return false;
    if (static_cast<float>(sampler.maxAnisotropy) > context_.limits().maxSamplerAnisotropy) return false;
    // A driver may round the ratio down, and do as it likes with a point filter.
    const bool isLinear = sampler.minFilter == Filter::Linear && sampler.magFilter == Filter::Linear;
    return onlyWay || (isLinear && std::has_single_bit(sampler.maxAnisotropy));
  }

  /// Direct3D rounds positions and levels to eight bits of fraction. Vulkan allows four, or no rounding at all.
  bool roundsAsDirect3D(const Sampler& sampler, const TextureUse& use, const TextureShape& shape) const {
    constexpr uint32_t kBits = 8;
    if (isSoftware()) {
      // It mirrors the coordinate where Direct3D mirrors the texel's index, which differs at a texel's edge.
      const bool mirrors = addresses(sampler, AddressMode::Mirror) || addresses(sampler, AddressMode::MirrorOnce);
      return !blendsTexels(sampler) && !use.gathers && !mirrors && shape.mips == 1 && sampler.maxAnisotropy <= 1;
    }
    return context_.limits().subTexelPrecisionBits >= kBits &&
           (shape.mips == 1 || context_.limits().mipmapPrecisionBits >= kBits);
  }

  const Context& context_;
  const EntryPointInfo& entry_;
  const runtime::Bindings& bindings_;
};

std::optional<Format> viewOf(const Context& context, const ResourceInfo& resource, const Bound& bound,
                             bool inHardware) {
  if (!isBound(bound)) return std::nullopt;
  Format format = formatOf(bound);
  if (!inHardware) {
    if (formatInfo(format).compressed()) context.lacks("the sampler or the format of '" + resource.name + "'");
    const bool ourImage = bound.texture.storage != nullptr && storageOf(bound.texture).ours;
    format = ourImage ? storageOf(bound.texture).held : bitsFormat(formatInfo(format).bytes);
  }
  if (supports(context, resource, format)) return format;
  context.lacks("the format " + std::string(formatInfo(format).name) + " for '" + resource.name + "'");
}

}  // namespace

std::vector<TextureUse> textureUsesOf(const Context& context, const ir::Kernel& kernel) {
  std::vector<TextureUse> uses(kernel.entry.resources.size());
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (inst.op == ir::Op::TextureAtomic) uses[inst.object].hasAtomics = true;
    if (inst.op == ir::Op::TextureLoad) uses[inst.object].loads = true;
    if (!has(inst.op, ir::kSampler)) return;
    TextureUse& use = uses[inst.object];
    use.gathers |= inst.op == ir::Op::Gather;
    use.hasGradients |= inst.op == ir::Op::SampleGrad;
    if (std::ranges::count(use.samplers, inst.sampler) == 0) use.samplers.push_back(inst.sampler);
    const bool measures = inst.op == ir::Op::SampleGrad && inst.measures();
    const bool clampsLevel = inst.op == ir::Op::SampleGrad && !inst.operands[ir::sampling::kLeastLevel]->is(0);
    use.exceedsVulkan |= measures || clampsLevel || !hasOffsetsFor(context, inst);
  });
  return uses;
}

Variant variantOf(const Context& context, const EntryPointInfo& entry, const std::vector<TextureUse>& uses,
                  const runtime::Bindings& bindings) {
  const TextureSupport support(context, entry, bindings);
  const texel::Specialization all = runtime::specializationOf(entry, bindings);
  Variant variant{texel::Specialization(all.size()), spirv::Views(all.size())};
  for (size_t index = 0; index < all.size(); ++index) {
    const ResourceInfo& resource = entry.resources[index];
    const bool hasTexels = resource.kind == ResourceKind::TypedBuffer || isTexture(resource.kind);
    if (!hasTexels) {
      for (const Bound& bound : bindings[index]) {
        const bool present =
            resource.kind == ResourceKind::Sampler || bound.buffer.storage != nullptr || !bound.constants.empty();
        variant.views[index].push_back(present ? std::optional(Format::Unknown) : std::nullopt);
        variant.hasOddBuffer |=
            bound.buffer.storage != nullptr && (bound.buffer.size == 0 || bound.buffer.size % 4 != 0);
      }
      continue;
    }
    const bool inHardware = std::ranges::all_of(bindings[index], [&](const Bound& bound) {
      return !isBound(bound) || support.hardwareServes(resource, uses[index], bound);
    });
    for (const Bound& bound : bindings[index])
      variant.views[index].push_back(viewOf(context, resource, bound, inHardware));
    variant.textures[index] = inHardware ? texel::BoundResource{.leftToHardware = true} : all[index];
    if (inHardware) continue;
    for (texel::BoundView& view : variant.textures[index].views) view.avoidsTables = true;
    for (const uint32_t sampler : uses[index].samplers) variant.textures[sampler] = all[sampler];
  }
  return variant;
}

}  // namespace wavelane::gpu
