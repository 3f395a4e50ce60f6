// HDR, TGA and BMP.
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <memory>

#include "io/codecs.h"

namespace wavelane::io {
namespace {

/// stb takes what is missing from a file as zeros, so this notes whether it asked for any.
struct Stream {
  Contents rest;
  const char* refillBuffer = nullptr;  ///< The first read's. A read into it may be short, but not empty.
  bool overrun = false;

  static int read(void* user, char* to, int wanted) {
    auto& self = *static_cast<Stream*>(user);
    if (self.refillBuffer == nullptr) self.refillBuffer = to;
    const auto count = static_cast<int>(std::min<size_t>(wanted, self.rest.size()));
    if (count < (to == self.refillBuffer ? 1 : wanted)) {
      // On zeros, the HDR decoder would never end.
      self.overrun = true;
      std::memset(to, 1, wanted);
      return wanted;
    }
    std::memcpy(to, self.rest.data(), count);
    self.rest = self.rest.subspan(count);
    return count;
  }

  static void skip(void* user, int count) {
    Contents& rest = static_cast<Stream*>(user)->rest;
    rest = rest.subspan(std::min<size_t>(count, rest.size()));
  }

  static int atEnd(void* user) { return static_cast<Stream*>(user)->rest.empty() ? 1 : 0; }
};

template <class Write>
Bytes encode(const Write& write) {
  Bytes file;
  const auto sink = [](void* user, void* data, int size) { append(*static_cast<Bytes*>(user), data, size); };
  if (write(sink, &file) == 0) throw InputError("the picture is too large for this type of file");
  return file;
}

}  // namespace

Image decodeWithStb(Contents contents) {
  // No run-length code of these types packs texels more tightly.
  constexpr size_t kMaxTexelsPerByte = 128;
  constexpr stbi_io_callbacks kCallbacks = {Stream::read, Stream::skip, Stream::atEnd};
  const auto* data = reinterpret_cast<const stbi_uc*>(contents.data());
  const auto size = static_cast<int>(std::min<size_t>(contents.size(), INT32_MAX));
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(data, size, &width, &height, &channels) == 0 || width == 0) {
    throw InputError("its header is damaged or truncated, or it is compressed in a rare way");
  }
  const uint64_t rows = std::abs(int64_t{height});
  if (static_cast<uint64_t>(width) * rows > contents.size() * kMaxTexelsPerByte) throw InputError(kTruncated);
  const bool isFloat = stbi_is_hdr_from_memory(data, size) != 0;
  Image image = blankPicture(isFloat ? Format::R32G32B32A32_FLOAT : Format::R8G8B8A8_UNORM, width, rows, channels);

  Stream stream{contents};
  const std::unique_ptr<void, decltype(&stbi_image_free)> texels(
      isFloat ? static_cast<void*>(stbi_loadf_from_callbacks(&kCallbacks, &stream, &width, &height, &channels, 4))
              : stbi_load_from_callbacks(&kCallbacks, &stream, &width, &height, &channels, 4),
      stbi_image_free);
  if (stream.overrun) throw InputError(kTruncated);
  if (!texels || Size3{uint32_t(width), uint32_t(height), 1} != image.size) {
    throw InputError(std::string("the picture is damaged: ") + stbi_failure_reason());
  }
  std::memcpy(image.bytes.data(), texels.get(), image.bytes.size());
  return image;
}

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
