// Writes HDR, TGA and BMP. stb reads too few kinds of each, so they have decoders of their own.
#include <stb/stb_image_write.h>

#include <algorithm>

#include "io/pictures/pictures.h"

namespace wavelane::io {
namespace {

template <class Write>
Bytes encode(const Write& write) {
  Bytes file;
  const auto sink = [](void* user, void* data, int size) { append(*static_cast<Bytes*>(user), data, size); };
  if (write(sink, &file) == 0) throw InputError("the picture is too large for this type of file");
  return file;
}

}  // namespace

Bytes encodeHdr(const Pixels& pixels) {
  // The file has no sign, and stb would wrap what it cannot hold.
  constexpr float kLargest = 1e38F;
  std::vector<float> light;
  for (const float value : numbersIn<float>(pixels.bytes)) light.push_back(value > 0 ? std::min(value, kLargest) : 0);
  return encode([&](stbi_write_func* sink, Bytes* file) {
    return stbi_write_hdr_to_func(sink, file, int(pixels.width), int(pixels.height), int(pixels.channels),
                                  light.data());
  });
}

Bytes encodeTga(const Pixels& pixels) {
  return encode([&](stbi_write_func* sink, Bytes* file) {
    return stbi_write_tga_to_func(sink, file, int(pixels.width), int(pixels.height), int(pixels.channels),
                                  pixels.bytes.data());
  });
}

Bytes encodeBmp(const Pixels& pixels) {
  return encode([&](stbi_write_func* sink, Bytes* file) {
    return stbi_write_bmp_to_func(sink, file, int(pixels.width), int(pixels.height), int(pixels.channels),
                                  pixels.bytes.data());
  });
}

}  // namespace wavelane::io
