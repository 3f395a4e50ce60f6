#include "resolver/textures.h"

#include "support/refuse.h"

namespace wavelane::resolver {

using enum ResourceKind;

ResourceKind kindFor(uint32_t dimensions, bool layered) {
  if (dimensions == 1) return layered ? Texture1DArray : Texture1D;
  if (dimensions == 2) return layered ? Texture2DArray : Texture2D;
  if (dimensions != 3) refuse("a texture has 1, 2 or 3 dimensions");
  return Texture3D;
}

io::Image formOf(const Texture& texture, ResourceKind declared) {
  const TextureShape& shape = texture.shape();
  const bool isCube = declared >= TextureCube && shape.layers() % 6 == 0 && shape.size[0] == shape.size[1];
  const bool keeps = dimensionsOf(declared) == shape.dimensions && (declared == shape.kind() || isCube);
  return {shape.format, keeps ? declared : kindFor(shape.dimensions, shape.layers() > 1), shape.size, shape.mips};
}

TextureShape shapeOf(const io::Image& image, uint32_t mips) {
  return {image.format, image.size, mips, dimensionsOf(image.kind)};
}

void upload(const Texture& texture, const io::Image& image, bool complete) {
  const uint32_t all = texture.shape().mips;
  const uint32_t filled = image.bytes.empty() ? 0 : std::min(image.mips, all);
  for (uint32_t mip = 0; mip < filled; ++mip) texture.writeBytes(image.mip(mip), mip);
  if (complete && filled < all) texture.mips(filled - 1, all - filled + 1).generateMips();
}

io::Image download(const Texture& texture, io::Image form) {
  form.bytes.resize(form.mipOffset(form.mips));
  for (uint32_t mip = 0; mip < form.mips; ++mip) {
    texture.readBytes(std::span(form.bytes).subspan(form.mipOffset(mip), form.mip(mip).size()), mip);
  }
  return form;
}

}  // namespace wavelane::resolver
