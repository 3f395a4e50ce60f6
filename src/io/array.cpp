#include "io/array.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "io/codecs.h"

namespace wavelane::io {
namespace {

constexpr const char* kKnownTypes = "a file of numbers must end in .npy, .npz, .csv or .bin";

template <class To, class From>
bool fits(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (!std::is_integral_v<To>) {
    return true;
  } else if constexpr (std::is_integral_v<From>) {
    return std::in_range<To>(value);
  } else {
    return value == std::trunc(value) && value >= From(Limits::min()) && value < std::ldexp(1.0, Limits::digits);
  }
}

template <class To, class From>
void convertNumbers(std::span<const From> from, Array& to) {
  // Widening first leaves three kinds of source for the check.
  using Wide = std::conditional_t<std::is_integral_v<From>,
                                  std::conditional_t<std::is_signed_v<From>, int64_t, uint64_t>, double>;
  const std::span<To> numbers = numbersIn<To>(to.bytes);
  size_t index = 0;
  for (; index < from.size() && fits<To>(Wide(from[index])); ++index) numbers[index] = static_cast<To>(from[index]);
  if (index < from.size()) {
    refuse("{} at index {} does not fit {}", Wide(from[index]), index, nameOf(to.type));
  }
}

}  // namespace

size_t sizeOf(Number type) {
  return withType(type, [](auto zero) { return sizeof(zero); });
}

std::string_view nameOf(Number type) {
  return std::array{"int8",  "uint8",  "int16",   "uint16",  "int32",  "uint32",
                    "int64", "uint64", "float16", "float32", "float64"}[static_cast<size_t>(type)];
}

bool isNumPyPath(std::string_view path) {
  const std::string extension = extensionOf(path);
  return extension == ".npy" || extension == ".npz";
}

Array readArray(const std::string& path, std::span<const std::string> fields, std::string_view name) {
  return decodeArray(path, readFile(splitPart(path).file), fields, name);
}

Array decodeArray(const std::string& path, std::span<const std::byte> contents, std::span<const std::string> fields,
                  std::string_view name) {
  return naming("read", path, [&] {
    const std::string extension = extensionOf(path);
    const std::string part = splitPart(path).part;
    if (extension == ".npy") return decodeNpy(contents, fields);
    if (extension == ".npz") return decodeNpy(extractFromNpz(contents, part, name), fields);
    if (extension == ".csv") return decodeCsv(contents, fields, part);
    throw InputError(kKnownTypes);
  });
}

std::vector<size_t> peekShape(const std::string& path) {
  constexpr size_t kUsualHeaderBytes = 4096;
  try {
    return extensionOf(path) == ".npy" ? shapeOfNpy(peekFile(path, kUsualHeaderBytes)) : std::vector<size_t>();
  } catch (const InputError&) {
    // Reading the whole file gives the cause, if there is one.
    return {};
  }
}

void checkArrayBytes(double bytes) {
  if (bytes > kMaxBytes) refuse("the array is over the limit of 2 GiB");
}

Bytes encodeArray(const std::string& path, const Array& array) {
  return naming("write", path, [&] {
    const std::string extension = extensionOf(path);
    if (isNumPyPath(path)) return encodeNpy(array);
    if (extension == ".csv") return encodeCsv(array);
    if (extension == ".bin") return array.bytes;
    throw InputError(kKnownTypes);
  });
}

Array convert(Array array, Number type) {
  if (array.type == type) return array;
  checkArrayBytes(static_cast<double>(array.count() * sizeOf(type)));
  Array converted{type, std::move(array.shape), Bytes(array.count() * sizeOf(type)), std::move(array.columns)};
  converted.leftOut = std::move(array.leftOut);
  withType(array.type, [&]<class From>(From) {
    withType(type, [&]<class To>(To) { convertNumbers<To>(numbersIn<From>(std::as_const(array.bytes)), converted); });
  });
  return converted;
}

}  // namespace wavelane::io
