#include "back/host.h"
#include "runtime/state.h"
#include "texel/limits.h"
#include "wavelane/texels.h"

namespace wavelane {
namespace {

using runtime::Backend;
using runtime::checkedShape;
using runtime::TextureRange;
using runtime::View;
using runtime::wholeView;
using texel::kMaxDepth;
using texel::kMaxSide;

std::string describe(const TextureShape& shape) {
  return fmt::format("{}x{}x{} {} with {} mip{}", shape.size[0], shape.size[1], shape.size[2],
                     formatInfo(shape.format).name, shape.mips, shape.mips == 1 ? "" : "s");
}

Texture withRange(const View& view, const TextureRange& range) {
  return Texture(std::make_shared<View>(View{.allocation = view.allocation, .texture = range}));
}

void checkPart(const char* what, uint32_t first, uint32_t count, uint32_t available) {
  if (count == 0 || first >= available || count > available - first) {
    refuse("cannot take {} {}(s) from number {} of a texture that has {}", count, what, first, available);
  }
}

TextureRange mipsOf(TextureRange range, uint32_t first, uint32_t count = 1) {
  checkPart("mip", first, count, range.shape.mips);
  range.shape.size = range.shape.mipSize(first);
  range.shape.mips = count;
  range.firstMip += first;
  return range;
}

void checkBytes(const TextureShape& shape, size_t bytes) {
  if (shape.mipBytes(0) != bytes) refuse("{} takes {} bytes, not {}", describe(shape), shape.mipBytes(0), bytes);
}

/// Whether the bits of one format can be taken for the other's.
bool compatible(Format first, Format second) {
  const FormatInfo& a = formatInfo(first);
  const FormatInfo& b = formatInfo(second);
  return a.bytes == b.bytes && a.blockWidth == b.blockWidth && a.blockHeight == b.blockHeight;
}

}  // namespace

TextureShape runtime::checkedShape(TextureShape shape) {
  const auto [width, height, depth] = shape.size;
  const FormatInfo& format = formatInfo(shape.format);
  if (shape.dimensions < 1 || shape.dimensions > 3) refuse("a texture has 1, 2 or 3 dimensions");
  if (width == 0 || height == 0 || depth == 0) refuse("a texture of {}x{}x{} is empty", width, height, depth);
  if (shape.dimensions == 1 && height != 1) refuse("a 1D texture has a height of 1, not {}", height);
  if (shape.dimensions == 1 && format.blockHeight > 1) refuse("a 1D texture cannot be {}", format.name);
  const uint32_t maxSide = shape.dimensions == 3 ? kMaxDepth : kMaxSide;
  if (width > maxSide || height > maxSide || depth > kMaxDepth) {
    refuse("a texture of {}x{}x{} is past the limit of {}x{}x{}", width, height, depth, maxSide, maxSide, kMaxDepth);
  }
  const uint32_t allMips = fullMipCount(shape.kind(), shape.size);
  if (shape.mips == TextureShape::kAllMips) shape.mips = allMips;
  if (shape.mips > allMips)
    refuse("a texture of {}x{} has at most {} mips, not {}", width, height, allMips, shape.mips);
  size_t bytes = 0;
  for (uint32_t mip = 0; mip < shape.mips; ++mip) bytes += shape.mipBytes(mip);
  if (bytes > host::kMaxResourceBytes) {
    refuse("a texture of {} bytes is past the limit of {}", bytes, host::kMaxResourceBytes);
  }
  return shape;
}

std::shared_ptr<View> runtime::wholeView(const Device& device, std::unique_ptr<runtime::Storage> storage,
                                         const TextureShape& shape) {
  const TextureRange range{storage.get(), shape};
  auto allocation = std::make_shared<runtime::Allocation>(device.state(), std::move(storage));
  allocation->shape = shape;
  return std::make_shared<View>(View{.allocation = std::move(allocation), .texture = range});
}

Texture::Texture(const Device& device, const TextureShape& shape) {
  const TextureShape settled = checkedShape(shape);
  device.state()->use([&](Backend& backend) { view_ = wholeView(device, backend.createTexture(settled), settled); });
}

Texture Texture::wrap(const Device& device, const TextureShape& shape, std::span<std::byte> memory) {
  if (shape.mips != 1) refuse("a texture in the caller's memory has one mip");
  checkBytes(checkedShape(shape), memory.size());
  std::shared_ptr<View> view;
  device.state()->use([&](Backend& backend) {
    std::unique_ptr<runtime::Storage> storage = backend.wrapTexture(shape, memory);
    const bool mirrored = !storage;
    if (mirrored) storage = backend.createTexture(shape);
    view = wholeView(device, std::move(storage), shape);
    view->allocation->wrapped = memory;
    view->allocation->mirrored = mirrored;
  });
  return Texture(std::move(view));
}

Texture Texture::wrap(const Device& device, const TextureShape& shape, std::span<const std::byte> memory) {
  Texture texture = wrap(device, shape, std::span(const_cast<std::byte*>(memory.data()), memory.size()));
  texture.view_->allocation->readOnly = true;
  return texture;
}

const TextureShape& Texture::shape() const { return view_->texture.shape; }

Texture Texture::mips(uint32_t first, uint32_t count) const {
  return withRange(*view_, mipsOf(view_->texture, first, count));
}

Texture Texture::layers(uint32_t first, uint32_t count) const {
  if (shape().dimensions == 3) refuse("a 3D texture has no layers");
  checkPart("layer", first, count, shape().layers());
  TextureRange range = view_->texture;
  range.firstLayer += first;
  range.shape.size[2] = count;
  return withRange(*view_, range);
}

Texture Texture::as(Format format) const {
  if (format == shape().format) return *this;
  if (!compatible(format, shape().format) || formatInfo(format).compressed()) {
    refuse("cannot view {} as {}: both must be uncompressed, with texels of one size", formatInfo(shape().format).name,
           formatInfo(format).name);
  }
  TextureRange range = view_->texture;
  range.shape.format = format;
  return withRange(*view_, range);
}

Texture Texture::swizzled(const Swizzle& swizzle) const {
  if (std::ranges::max(swizzle) > Component::One) refuse("a swizzle holds a number that names no component");
  TextureRange range = view_->texture;
  range.swizzle = swizzle;
  return withRange(*view_, range);
}

void Texture::writeBytes(std::span<const std::byte> bytes, uint32_t mip) const {
  const TextureRange range = mipsOf(view_->texture, mip);
  checkBytes(range.shape, bytes.size());
  writing(*view_, [&](Backend& backend) { backend.write(range, bytes.data()); });
}

void Texture::readBytes(std::span<std::byte> bytes, uint32_t mip) const {
  const TextureRange range = mipsOf(view_->texture, mip);
  checkBytes(range.shape, bytes.size());
  reading(*view_, [&](Backend& backend) { backend.read(range, bytes.data()); });
}

void Texture::clear(const std::array<double, 4>& value) const {
  const process::StandardFloats floats;
  const FormatInfo& format = formatInfo(shape().format);
  std::array<std::byte, 16> texel{};
  if (value != std::array<double, 4>{}) {
    if (format.compressed()) refuse("the compressed format {} can only be cleared to zero", format.name);
    encodeTexels(format.format, value, std::span(texel).first(format.bytes));
  }
  writing(*view_, [&](Backend& backend) {
    for (uint32_t mip = 0; mip < shape().mips; ++mip) {
      backend.fill(mipsOf(view_->texture, mip), std::span(texel).first(format.bytes));
    }
  });
}

void Texture::copyFrom(const Texture& source) const {
  requireCopyable(*source.view_, *view_);
  TextureShape reinterpreted = source.shape();
  reinterpreted.format = shape().format;
  if (reinterpreted != shape() || !compatible(source.shape().format, shape().format)) {
    refuse("cannot copy a texture of {} to one of {}", describe(source.shape()), describe(shape()));
  }
  writing(*view_, [&](Backend& backend) {
    source.view_->allocation->upload();
    for (uint32_t mip = 0; mip < shape().mips; ++mip) {
      backend.copy(mipsOf(source.view_->texture, mip), mipsOf(view_->texture, mip));
    }
  });
}

void Texture::generateMips() const {
  const FormatInfo& format = formatInfo(shape().format);
  if (format.compressed()) refuse("cannot generate mips of the compressed format {}", format.name);
  // Layers stay apart, as there are as many in each mip.
  std::vector<std::byte> larger = read<std::byte>();
  for (uint32_t mip = 1; mip < shape().mips; ++mip) {
    std::vector<std::byte> smaller(shape().mipBytes(mip));
    downsample(format.format, shape().mipSize(mip - 1), larger, shape().mipSize(mip), smaller);
    writeBytes(smaller, mip);
    larger = std::move(smaller);
  }
}

}  // namespace wavelane
