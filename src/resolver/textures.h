// Between pictures in host memory and textures on a device.
#pragma once

#include "io/image.h"
#include "wavelane/resources.h"

namespace wavelane::resolver {

/// The plainest kind that has room for the layers.
ResourceKind kindFor(uint32_t dimensions, bool layered);
/// An image of the texture's shape, with no bytes. It keeps the declared kind where the shape allows.
io::Image formOf(const Texture& texture, ResourceKind declared);

TextureShape shapeOf(const io::Image& image, uint32_t mips);

/// With `complete`, the mips that the image lacks are generated; otherwise they are left as they are.
void upload(const Texture& texture, const io::Image& image, bool complete);
io::Image download(const Texture& texture, io::Image form);

}  // namespace wavelane::resolver
