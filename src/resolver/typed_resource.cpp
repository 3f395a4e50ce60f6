#include "resolver/typed_resource.h"

#include <cstring>

#include "resolver/fill.h"
#include "resolver/textures.h"
#include "support/refuse.h"

namespace wavelane::resolver {
namespace {

const char* kindOf(const Resource& resource) {
  if (std::holds_alternative<Buffer>(resource)) return "buffer";
  return std::holds_alternative<Texture>(resource) ? "texture" : "sampler";
}

}  // namespace

const Buffer& TypedResource::buffer() const {
  if (!std::holds_alternative<Buffer>(resource)) refuse("this needs a buffer, not a {}", kindOf(resource));
  return std::get<Buffer>(resource);
}

const Texture& TypedResource::texture() const {
  if (!std::holds_alternative<Texture>(resource)) refuse("this needs a texture, not a {}", kindOf(resource));
  return std::get<Texture>(resource);
}

size_t TypedResource::stride() const { return buffer().stride() != 0 ? buffer().stride() : elementBytes(form); }

Size3 TypedResource::extent() const {
  if (const auto* image = std::get_if<io::Image>(&form)) return image->size;
  return {static_cast<uint32_t>(buffer().size() / stride()), 1, 1};
}

Contents TypedResource::download() const {
  if (std::holds_alternative<Texture>(resource)) return resolver::download(texture(), std::get<io::Image>(form));
  Contents contents = form;
  bytesOf(contents) = buffer().read<std::byte>();
  return contents;
}

void TypedResource::upload(std::span<const std::byte> bytes) const {
  if (!std::holds_alternative<Texture>(resource)) return buffer().writeBytes(bytes);
  const auto& image = std::get<io::Image>(form);
  for (uint32_t mip = 0; mip < image.mips; ++mip) {
    texture().writeBytes(bytes.subspan(image.mipOffset(mip), texture().shape().mipBytes(mip)), mip);
  }
}

void TypedResource::clear(std::span<const Number> value) const {
  if (std::holds_alternative<Texture>(resource)) return texture().clear(colourOf(texture().shape().format, value));
  if (value.empty()) return buffer().clear();
  // A device can repeat one word by itself.
  uint32_t word = 0;
  const bool isWord = elementBytes(form) == sizeof(word);
  Contents contents = form;
  bytesOf(contents).resize(isWord ? sizeof(word) : buffer().size());
  fill(contents, value);
  if (!isWord) return upload(bytesOf(contents));
  std::memcpy(&word, bytesOf(contents).data(), sizeof(word));
  buffer().clear(word);
}

}  // namespace wavelane::resolver
