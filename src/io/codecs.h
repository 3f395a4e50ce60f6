// A decoder and an encoder for each type of file. They throw an InputError with the cause alone; `naming` adds the
// path.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "io/array.h"
#include "io/image.h"
#include "support/refuse.h"

namespace wavelane::io {

using Contents = std::span<const std::byte>;

inline constexpr const char* kTruncated = "the file is truncated";

template <class Work>
auto naming(const char* verb, const std::string& path, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    refuse("cannot {} '{}': {}", verb, path, error.what());
  }
}

inline std::string_view textOf(Contents contents) {
  return {reinterpret_cast<const char*>(contents.data()), contents.size()};
}

inline void append(Bytes& to, const void* data, size_t size) {
  to.insert(to.end(), static_cast<const std::byte*>(data), static_cast<const std::byte*>(data) + size);
}

/// Removes a value from the front.
template <class T>
T take(Contents& contents) {
  if (contents.size() < sizeof(T)) throw InputError(kTruncated);
  T value;
  std::memcpy(&value, contents.data(), sizeof(T));
  contents = contents.subspan(sizeof(T));
  return value;
}

/// A zeroed picture, after checkSize.
Image blankPicture(Format format, uint32_t width, uint32_t height, uint32_t fileChannels);

/// From each `stride` bytes, the `size` bytes at each offset.
Bytes pickBytes(Contents from, size_t stride, const std::vector<size_t>& offsets, size_t size);

/// Rows of interleaved numbers, as a picture file holds them.
struct Pixels {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t channels = 0;  ///< As Image::fileChannels.
  Number type = Number::UInt8;
  Bytes bytes;
};

Image decodePng(Contents contents);
Image decodeJpeg(Contents contents);
Image decodeExr(Contents contents);
/// HDR, TGA and BMP.
Image decodeWithStb(Contents contents);
Image decodeDds(Contents contents);
Array decodeNpy(Contents contents, std::span<const std::string> fields = {});
std::vector<size_t> shapeOfNpy(Contents start);
Array decodeCsv(Contents contents, std::span<const std::string> fields = {});

Bytes encodePng(const Pixels& pixels);   ///< UInt8 or UInt16.
Bytes encodeJpeg(const Pixels& pixels);  ///< UInt8, without alpha.
Bytes encodeExr(const Pixels& pixels);   ///< Float16 or Float32.
Bytes encodeHdr(const Pixels& pixels);   ///< Float32, without alpha.
Bytes encodeTga(const Pixels& pixels);   ///< UInt8.
Bytes encodeBmp(const Pixels& pixels);   ///< UInt8.
Bytes encodeDds(const Image& image);
Bytes encodeNpy(const Array& array);
Bytes encodeCsv(const Array& array);

/// Calls `visit` with a zero of the C++ type for `type`.
template <class Visitor>
auto withType(Number type, const Visitor& visit) {
  switch (type) {
    case Number::Int8: return visit(int8_t{});
    case Number::UInt8: return visit(uint8_t{});
    case Number::Int16: return visit(int16_t{});
    case Number::UInt16: return visit(uint16_t{});
    case Number::Int32: return visit(int32_t{});
    case Number::UInt32: return visit(uint32_t{});
    case Number::Int64: return visit(int64_t{});
    case Number::UInt64: return visit(uint64_t{});
    case Number::Float16: return visit(_Float16{});
    case Number::Float32: return visit(float{});
    case Number::Float64: break;
  }
  return visit(double{});
}

/// Memory from `new` is aligned for any number.
template <class T>
std::span<T> numbersIn(Bytes& bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <class T>
std::span<const T> numbersIn(const Bytes& bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

}  // namespace wavelane::io
