#include "resolver/borrow.h"

#include <algorithm>

#include "io/image.h"
#include "support/refuse.h"
#include "wavelane/data.h"

namespace wavelane::resolver {

TextureShape textureShapeOf(const ArrayType& array, ResourceKind kind, bool integers) {
  const io::Grid grid = io::gridOf({array.shape.begin(), array.shape.end()}, kind);
  if (array.number && io::sizeOf(*array.number) <= 4) {
    const Format format = io::formatFor(*array.number, grid.channels, integers);
    if (formatInfo(format).integer() == integers)
      return {.format = format, .size = grid.size, .dimensions = dimensionsOf(kind)};
  }
  refuse("its dtype must be {}, not {}",
         integers ? "an integer type of up to 32 bits" : "float32, float16, or uint8 or uint16 for UNORM",
         array.name());
}

Borrowing::Borrowing(const ArrayType& array, const ResourceInfo& variable) : kind_(variable.kind) {
  if (kind_ != ResourceKind::TypedBuffer && !isTexture(kind_)) return;
  std::vector<size_t> shape(array.shape.begin(), array.shape.end());
  const uint32_t columns = variable.element.columns;
  if (kind_ == ResourceKind::TypedBuffer && shape.size() == 1 && shape[0] % columns == 0)
    shape = {shape[0] / columns, columns};
  shape_ = textureShapeOf({array.number, shape, array.name}, kind_, !isFloat(variable.element.scalar));
  if (std::ranges::count(shape, 0) != 0 || io::gridOf(shape, kind_).channels != 3) return;
  if (variable.writable) refuse("it is an output, so it must have 1, 2 or 4 channels, not 3");
  threeChannels_ = {*array.number, std::move(shape)};
}

Resource Borrowing::on(const Device& device, std::span<std::byte> memory, bool readOnly) const {
  if (threeChannels_) return copyWithAlpha(device, memory);
  const auto wrap = [&](auto bytes) -> Resource {
    if (isTexture(kind_)) return Texture::wrap(device, shape_, bytes);
    const Buffer buffer = Buffer::wrap(device, bytes);
    return shape_.format != Format::Unknown ? buffer.as(shape_.format) : buffer;
  };
  return readOnly ? wrap(std::span<const std::byte>(memory)) : wrap(memory);
}

Resource Borrowing::copyWithAlpha(const Device& device, std::span<const std::byte> memory) const {
  io::Array array = *threeChannels_;
  array.bytes.assign(memory.begin(), memory.end());
  const io::Bytes texels = io::toImage(array, kind_, shape_.format).bytes;
  if (!isTexture(kind_)) return Buffer(device, texels).as(shape_.format);
  const Texture texture(device, shape_);
  texture.writeBytes(texels);
  return texture;
}

std::optional<Size3> extentOf(const Resource& resource, const ResourceInfo& variable) {
  if (const auto* texture = std::get_if<Texture>(&resource)) return texture->shape().size;
  const auto* buffer = std::get_if<Buffer>(&resource);
  if (buffer == nullptr) return std::nullopt;
  size_t bytes = std::max(variable.element.size, 1U);
  if (buffer->format() != Format::Unknown) bytes = formatInfo(buffer->format()).bytes;
  if (variable.kind == ResourceKind::RawBuffer) bytes = 4;
  return Size3{static_cast<uint32_t>(buffer->size() / bytes), 1, 1};
}

}  // namespace wavelane::resolver
