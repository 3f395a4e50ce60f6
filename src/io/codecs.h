// What the decoders and encoders share, and those of arrays. They throw an InputError with the cause alone; `naming`
// adds the path.
#pragma once

#include <cstring>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "io/array.h"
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

/// Removes bytes from the front.
inline Contents takeBytes(Contents& contents, size_t count) {
  if (contents.size() < count) throw InputError(kTruncated);
  const Contents taken = contents.first(count);
  contents = contents.subspan(count);
  return taken;
}

/// Removes a value from the front.
template <class T>
T take(Contents& contents) {
  T value;
  std::memcpy(&value, takeBytes(contents, sizeof(T)).data(), sizeof(T));
  return value;
}

/// From each `stride` bytes, the `size` bytes at each offset.
Bytes pickBytes(Contents from, size_t stride, const std::vector<size_t>& offsets, size_t size);

Array decodeNpy(Contents contents, std::span<const std::string> fields = {});
std::vector<size_t> shapeOfNpy(Contents start);
/// The .npy file of the array called `part`. With no part, that of the only array, or else of the one called `name`.
Bytes extractFromNpz(Contents archive, std::string_view part = {}, std::string_view name = {});
/// `part` is a list of the columns to read, by their names.
Array decodeCsv(Contents contents, std::span<const std::string> fields = {}, std::string_view part = {});

Bytes encodeNpy(const Array& array);
/// From the arrays' names to their .npy files. The archive also gets all else that `earlier` holds.
Bytes encodeNpz(const std::map<std::string, Bytes>& arrays, Contents earlier = {});
std::vector<std::string> namesInNpz(Contents archive);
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
