// Textures as arrays of numbers, and back.
#include <algorithm>

#include "io/codecs.h"
#include "io/image.h"
#include "support/text.h"
#include "wavelane/texels.h"

namespace wavelane::io {
namespace {

using enum ResourceKind;

bool isLine(ResourceKind kind) { return kind <= Texture1DArray; }
bool hasThirdAxis(ResourceKind kind) { return kind == Texture1DArray || kind >= Texture2DArray; }

/// The type of every channel, where they are all whole numbers of one type.
std::optional<Number> storedType(const FormatInfo& info) {
  const unsigned bits = std::ranges::max(info.channels, {}, &Channel::bits).bits;
  const auto isWhole = [&](Channel channel) { return channel.bits == 0 || channel.bits == bits; };
  if (bits % 8 != 0 || !std::ranges::all_of(info.channels, isWhole)) return std::nullopt;
  if (info.encoding == Encoding::Float) return bits == 16 ? Number::Float16 : Number::Float32;
  if (info.encoding == Encoding::SInt || info.encoding == Encoding::Snorm) {
    return bits == 8 ? Number::Int8 : bits == 16 ? Number::Int16 : Number::Int32;
  }
  return bits == 8 ? Number::UInt8 : bits == 16 ? Number::UInt16 : Number::UInt32;
}

/// Which of red, green, blue and alpha the array's channels stand for.
std::vector<size_t> presentChannels(const FormatInfo& info) {
  std::vector<size_t> present;
  for (size_t channel = 0; channel < 4; ++channel) {
    if (info.channels[channel].bits != 0) present.push_back(channel);
  }
  return present;
}

/// The bytes at which each texel holds the first `count` of those.
std::vector<size_t> offsetsOf(const FormatInfo& info, size_t count) {
  std::vector<size_t> offsets = presentChannels(info);
  offsets.resize(count);
  for (size_t& offset : offsets) offset = info.channels[offset].shift / 8;
  return offsets;
}

void storeBits(const Array& array, size_t channels, Image& image) {
  const FormatInfo& info = formatInfo(image.format);
  const size_t size = sizeOf(array.type);
  const std::vector<size_t> offsets = offsetsOf(info, channels);
  if (channels * size == info.bytes && std::ranges::is_sorted(offsets)) {
    image.bytes = array.bytes;
    return;
  }
  Bytes blank(info.bytes);
  encodeTexels(image.format, std::array{0.0F, 0.0F, 0.0F, 1.0F}, blank);
  image.bytes.resize(info.byteCount(image.size));
  const std::byte* from = array.bytes.data();
  for (size_t texel = 0; texel < image.bytes.size(); texel += info.bytes) {
    std::memcpy(&image.bytes[texel], blank.data(), info.bytes);
    for (size_t channel = 0; channel < channels; ++channel, from += size) {
      std::memcpy(&image.bytes[texel + offsets[channel]], from, size);
    }
  }
}

void storeValues(const Array& array, size_t channels, Image& image) {
  const FormatInfo& info = formatInfo(image.format);
  const std::vector<size_t> present = presentChannels(info);
  const Array values = convert(array, Number::Float64);
  const double* from = numbersIn<double>(values.bytes).data();
  std::vector<double> row(size_t{image.size[0]} * 4);
  for (size_t alpha = 3; alpha < row.size(); alpha += 4) row[alpha] = 1;
  image.bytes.resize(info.byteCount(image.size));
  const size_t rowBytes = info.rowBytes(image.size[0]);
  for (size_t offset = 0; offset < image.bytes.size(); offset += rowBytes) {
    for (size_t texel = 0; texel < row.size(); texel += 4) {
      for (size_t channel = 0; channel < channels; ++channel) row[texel + present[channel]] = *from++;
    }
    encodeTexels(image.format, row, std::span(image.bytes).subspan(offset, rowBytes));
  }
}

}  // namespace

Array toArray(const Image& image) {
  const FormatInfo* info = &formatInfo(image.format);
  const uint32_t channels = info->channelCount();
  Contents texels = image.mip(0);
  Bytes converted;
  if (info->compressed() || !storedType(*info)) {
    const Format plain = info->compressed()
                             ? info->decoded
                             : *findFormat(info->integer() ? Encoding::UInt : Encoding::Float, 32, channels);
    texels = converted = convertTexels(image.format, plain, image.size, texels);
    info = &formatInfo(plain);
  }

  Array array{*storedType(*info), {image.size[0], channels}};
  if (!isLine(image.kind)) array.shape.insert(array.shape.begin(), image.size[1]);
  if (hasThirdAxis(image.kind)) array.shape.insert(array.shape.begin(), image.size[2]);
  array.bytes = pickBytes(texels, info->bytes, offsetsOf(*info, channels), sizeOf(array.type));
  return array;
}

Grid gridOf(std::vector<size_t> shape, ResourceKind kind) {
  const size_t axes = (isLine(kind) ? 1 : 2) + (hasThirdAxis(kind) ? 1 : 0);
  std::vector<std::string> given;
  for (const size_t length : shape) given.push_back(std::to_string(length));
  // A 1D texture may come as a picture of one row.
  if (isLine(kind) && shape.size() == axes + 2 && shape[axes - 1] == 1) shape.erase(shape.end() - 3);
  if (shape.size() == axes) shape.push_back(1);
  if (shape.size() != axes + 1 || shape.back() < 1 || shape.back() > 4) {
    const char* third = kind == Texture3D ? "depth, " : hasThirdAxis(kind) ? "layers, " : "";
    refuse("its shape must be ({}{}width), with 1 to 4 channels after that, not ({})", third,
           isLine(kind) ? "" : "height, ", joined(given));
  }
  const auto length = [&](size_t axis) { return static_cast<uint32_t>(std::min<size_t>(shape[axis], UINT32_MAX)); };
  return {{length(axes - 1), isLine(kind) ? 1 : length(axes - 2), hasThirdAxis(kind) ? length(0) : 1}, length(axes)};
}

Format formatFor(Number type, uint32_t channels, bool integers) {
  const bool isNormalised = !integers && sizeOf(type) <= 2;
  Encoding encoding = isNormalised ? Encoding::Unorm : Encoding::UInt;
  if (isSigned(type)) encoding = isNormalised ? Encoding::Snorm : Encoding::SInt;
  if (isFloat(type)) encoding = Encoding::Float;
  return *findFormat(encoding, std::min<uint32_t>(sizeOf(type), 4) * 8, channels == 3 ? 4 : channels);
}

Image toImage(const Array& array, ResourceKind kind, std::optional<Format> format) {
  if (array.isBool && !(format && formatInfo(*format).integer()))
    return toImage(convert(array, Number::Float16), kind, format);
  const auto [size, channels] = gridOf(array.shape, kind);
  Image image{.kind = kind, .size = size};
  image.format = format ? *format : formatFor(array.type, channels);
  image.fileChannels = channels == 3 ? 3 : channels == 1 && array.shape.size() == 2 ? 1 : 0;
  image.leftOut = array.leftOut;
  checkSize(image);
  const FormatInfo& info = formatInfo(image.format);
  if (info.compressed() || channels > info.channelCount()) {
    refuse("an array with {} channels cannot fill {}", channels, info.name);
  }

  // Only floats for a normalised format are scaled. Other numbers are what is stored, and must fit.
  const std::optional<Number> stored = storedType(info);
  if (stored == array.type) {
    storeBits(array, channels, image);
  } else if (stored && (!isFloat(array.type) || info.integer() || info.encoding == Encoding::Float)) {
    storeBits(convert(array, *stored), channels, image);
  } else {
    storeValues(array, channels, image);
  }
  return image;
}

}  // namespace wavelane::io
