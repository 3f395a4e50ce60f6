// Arrays of numbers in files: .npy, .npz and CSV.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.h"

namespace wavelane::io {

enum class Number : uint8_t { Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Float16, Float32, Float64 };

size_t sizeOf(Number type);
/// NumPy's name, as in "float32".
std::string_view nameOf(Number type);
constexpr bool isFloat(Number type) { return type >= Number::Float16; }
/// Of the integers.
constexpr bool isSigned(Number type) {
  return type == Number::Int8 || type == Number::Int16 || type == Number::Int32 || type == Number::Int64;
}

/// Little-endian, with the last axis varying fastest.
struct Array {
  Number type = Number::Float32;
  std::vector<size_t> shape;
  Bytes bytes;
  std::vector<std::string> columns;  ///< Their names in a CSV file's heading or in a record, or nothing.
  bool isBool = false;               ///< The UInt8 numbers are 0 and 1, not the codes of a normalised format.
  std::string leftOut;               ///< What else its file holds, in words for a message; usually nothing.

  size_t count() const { return bytes.size() / sizeOf(type); }
};

/// Whether the path's extension is .npy or .npz.
bool isNumPyPath(std::string_view path);

/// .npy, .npz or CSV, by the path's extension. A CSV file gives rows x columns of Float64, or of Int64 or UInt64 where
/// it has only integers. NumPy's bool gives UInt8.
///
/// A CSV file's heading, or a record's names, choose and order the columns by `fields`, as in io/columns.h. An archive
/// gives the array that the path names as its part, or else its only one, or else the one called `name`.
Array readArray(const std::string& path, std::span<const std::string> fields = {}, std::string_view name = {});
/// The same for a file's contents; `path` is for its extension, its part and for messages.
Array decodeArray(const std::string& path, std::span<const std::byte> contents,
                  std::span<const std::string> fields = {}, std::string_view name = {});
/// The shape in a .npy file's header, so that an array too large for its use is refused unread. Otherwise empty.
std::vector<size_t> peekShape(const std::string& path);
/// Throws InputError for an array past kMaxBytes.
void checkArrayBytes(double bytes);

/// The contents of a .npy, CSV or .bin file. A row of CSV is the last axis, or one number where there is one axis.
/// For .npz it is the .npy file that DataFiles puts in the archive.
Bytes encodeArray(const std::string& path, const Array& array);

/// By value: floats round to nearest, and a value that an integer type cannot hold exactly is an InputError.
Array convert(Array array, Number type);

}  // namespace wavelane::io
